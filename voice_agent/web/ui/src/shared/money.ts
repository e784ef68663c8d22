/** US dollars. A call can cost a fraction of a cent, which must not look like nothing. */
export function money(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return amount.toLocaleString("en-US", {
    style: "currency",
    currency: "USD",
    maximumFractionDigits: amount < 1 ? 4 : 2,
  });
}

/** A sum, of which a part may have had no price. */
export function cost({ known, total }: { known: number; total?: number | null }): string {
  if (total !== null) return money(known);
  return known ? `${money(known)} + unknown` : "Unknown";
}
