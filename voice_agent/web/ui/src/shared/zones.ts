/** The database's Etc/GMT-1 is what people call UTC+1. The server reads either. */
export function zoneName(zone: string): string {
  return zone.replace(/^Etc\/GMT([+-])(?=\d)/, (_, sign) => (sign === "-" ? "UTC+" : "UTC-"));
}
