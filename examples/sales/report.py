"""Total sales.csv by region, and write the result to report.md."""

import csv
from collections import Counter, defaultdict
from decimal import Decimal

totals: defaultdict[str, Decimal] = defaultdict(Decimal)
orders: Counter[str] = Counter()
with open("sales.csv", newline="", encoding="utf-8-sig") as sales:
    for row in csv.DictReader(sales):
        totals[row["region"]] += Decimal(row["amount"])
        orders[row["region"]] += 1

with open("report.md", "w", encoding="utf-8") as report:
    report.write("# Sales by region\n\n| Region | Orders | Total |\n|---|--:|--:|\n")
    for region in sorted(totals, key=totals.__getitem__, reverse=True):
        report.write(f"| {region} | {orders[region]:,} | {totals[region]:,.2f} |\n")

print(f"Totalled {orders.total():,} orders in {len(totals)} regions.")
