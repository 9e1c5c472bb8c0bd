// QuickJS has no Intl, and would ignore a locale, a time zone or a currency
// without a word. Sorting and plain English formats work; the rest fails.

/** @returns {never} */
function refuse() {
  throw new RangeError("this sandbox has no Intl: format the value by hand, or use Python");
}

/** @param {unknown} locale */
const isDefault = (locale) => locale === undefined || locale === "en" || locale === "en-US";

/** @param {string} digits */
const grouped = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ",");

const SYMBOLS = new Map(Object.entries({ USD: "$", EUR: "€", GBP: "£" }));

/** @typedef {{style?: string, currency?: string, minimumFractionDigits?: number, maximumFractionDigits?: number}} NumberOptions */

/** @this {number} @param {unknown} locale @param {NumberOptions} options */
function formatNumber(locale, options = {}) {
  const { style = "decimal", currency = "", minimumFractionDigits, maximumFractionDigits, ...other } = options;
  const symbol = style === "currency" ? SYMBOLS.get(currency) : style === "decimal" ? "" : undefined;
  if (!isDefault(locale) || symbol === undefined || Object.keys(other).length) refuse();
  const least = minimumFractionDigits ?? Math.min(symbol ? 2 : 0, maximumFractionDigits ?? 2);
  const digits = maximumFractionDigits ?? Math.max(least, symbol ? 2 : 3);
  // Intl rounds the decimal that is shown, where toFixed rounds the binary value.
  const rounded = Number(`${Math.round(Number(`${Math.abs(this)}e${digits}`))}e-${digits}`);
  const [whole, fraction = ""] = (Number.isNaN(rounded) ? Math.abs(this) : rounded).toFixed(digits).split(".");
  const shown = fraction.replace(/0+$/, "").padEnd(least, "0");
  return `${this < 0 ? "-" : ""}${symbol}${grouped(whole)}${shown && `.${shown}`}`;
}

/** @this {bigint} @param {unknown} locale @param {unknown} options */
function formatBigInt(locale, options) {
  return isDefault(locale) && options === undefined ? grouped(String(this)) : refuse();
}

/** The sensitivities of Intl.Collator, as the options of a language tag. */
const STRENGTHS = { base: "level1", accent: "level2", case: "level1-kc-true", variant: "level3" };

/** @this {string} @param {unknown} that @param {string | string[]} locale @param {Intl.CollatorOptions} options */
function compare(that, locale = "en", options = {}) {
  const { numeric = false, sensitivity = "variant", ...other } = options;
  if (Object.keys(other).length) refuse();
  const language = typeof locale === "string" ? locale : (locale[0] ?? "en");
  return host("collate", String(this), String(that), `${language}-u-kn-${numeric}-ks-${STRENGTHS[sensitivity]}`);
}

Object.defineProperty(Number.prototype, "toLocaleString", { value: formatNumber });
Object.defineProperty(BigInt.prototype, "toLocaleString", { value: formatBigInt, writable: true, configurable: true });
Object.defineProperty(String.prototype, "localeCompare", { value: compare });

for (const name of /** @type {const} */ (["toLocaleString", "toLocaleDateString", "toLocaleTimeString"])) {
  const native = Date.prototype[name];
  Object.defineProperty(Date.prototype, name, {
    /** @this {Date} @param {unknown} locale @param {unknown} options */
    value(locale, options) {
      if (!isDefault(locale) || options !== undefined) refuse();
      return String(Reflect.apply(native, this, [])).replace(/(^|[/ ])0/g, "$1");
    },
  });
}
