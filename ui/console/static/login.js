// Keeps the half of a login that other ports of this host must never see.

const proof = document.querySelector("meta[name=proof]")?.getAttribute("content");
localStorage.setItem("proof", proof ?? "");
location.replace("/");
