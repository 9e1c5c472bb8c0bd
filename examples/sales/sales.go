// Package sales is the story that the demo tells: a CSV file of made-up orders,
// and a scripted model that totals it by region.
package sales

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/factotum/factotum/examples/scripted"
)

// Request is what the owner asks for.
const Request = "Total sales.csv by region, and write it up as report.md"

// Script is the Python that the model "writes".
//
//go:embed report.py
var Script string

// CSV returns a file of orders, always the same, and each region's total in cents.
func CSV(rows int) (file []byte, cents map[string]int) {
	regions := []string{"North", "South", "East", "West", "Central"}
	products := []string{"Desk", "Chair", `"Lamp, tall"`, "Shelf"}
	random := rand.New(rand.NewPCG(1, 2))
	file, cents = []byte("order,date,region,product,amount\n"), map[string]int{}
	for i := range rows {
		region, amount := regions[random.IntN(len(regions))], 500+random.IntN(90_000)
		cents[region] += amount
		file = fmt.Appendf(file, "%d,2026-%02d-%02d,%s,%s,%d.%02d\n",
			i+1, 1+random.IntN(12), 1+random.IntN(28), region, products[random.IntN(len(products))], amount/100, amount%100)
	}
	return file, cents
}

// Model takes the same steps whatever it is asked, and says so.
func Model(r scripted.Request) scripted.Reply {
	plan := func(statuses ...string) scripted.Args {
		var steps []scripted.Args
		for i, title := range []string{"Look at the file", "Total it by region and write the report"} {
			steps = append(steps, scripted.Args{"title": title, "status": statuses[i]})
		}
		return scripted.Args{"steps": steps}
	}
	replies := 0
	for _, m := range r.Messages {
		switch m.Role {
		case "user":
			replies = 0
		case "assistant":
			replies++
		}
	}
	switch replies {
	case 0:
		return scripted.Use("update_plan", plan("in_progress", "pending")).And("read_file", scripted.Args{"path": "sales.csv", "limit": 5})
	case 1:
		return scripted.Use("run_python", scripted.Args{"code": Script}).And("update_plan", plan("completed", "completed"))
	}
	results := r.Said("tool")
	printed := strings.Split(results[len(results)-2], "\n")
	return scripted.Say("I am a scripted model, not a real one. My script, which writes **report.md**, printed: " + printed[min(1, len(printed)-1)])
}
