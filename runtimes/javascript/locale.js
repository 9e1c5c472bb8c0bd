// QuickJS has no Intl, and would ignore a locale, a time zone or a currency
// without a word. Plain English numbers work; the rest fails.

/** @returns {never} */
function refuse() {
  throw new RangeError("this sandbox has no Intl: format the value by hand, or use Python");
}

/** @param {unknown} locale */
const isDefault = (locale) => locale === undefined || locale === "en" || locale === "en-US";

/** @this {number} @param {unknown} locale @param {{minimumFractionDigits?: number, maximumFractionDigits?: number}} options */
function formatNumber(locale, { minimumFractionDigits: least = 0, maximumFractionDigits: most, ...other } = {}) {
  if (!isDefault(locale) || Object.keys(other).length) refuse();
  // Intl rounds the decimal that is shown, where toFixed rounds the binary value.
  const digits = most ?? Math.max(least, 3);
  const rounded = Number(`${Math.round(Number(`${Math.abs(this)}e${digits}`))}e-${digits}`);
  const [whole, fraction = ""] = (Number.isNaN(rounded) ? Math.abs(this) : rounded).toFixed(digits).split(".");
  const shown = fraction.replace(/0+$/, "").padEnd(least, "0");
  return `${this < 0 ? "-" : ""}${whole.replace(/\B(?=(\d{3})+$)/g, ",")}${shown && `.${shown}`}`;
}

Object.defineProperty(Number.prototype, "toLocaleString", { value: formatNumber });

for (const name of /** @type {const} */ (["toLocaleString", "toLocaleDateString", "toLocaleTimeString"])) {
  const native = Date.prototype[name];
  Object.defineProperty(Date.prototype, name, {
    /** @this {Date} @param {unknown} locale @param {unknown} options */
    value(locale, options) {
      return isDefault(locale) && options === undefined ? Reflect.apply(native, this, []) : refuse();
    },
  });
}
