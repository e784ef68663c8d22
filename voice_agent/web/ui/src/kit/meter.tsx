import { amount } from "./format";
import { Badge } from "./text";

const WARN_AT = 0.8;

/** How much of a daily limit is used. Several go side by side in an element of the class `meters`. */
export function Meter({ name, used, limit }: { name: string; used: number; limit: number }) {
  const share = limit && used / limit;
  const tone = share >= 1 ? "bad" : share >= WARN_AT ? "warn" : undefined;
  return (
    <div className="stack tight">
      <span className="row muted">
        {name} {tone && <Badge tone={tone}>{tone === "bad" ? "Used up" : "Nearly used"}</Badge>}
      </span>
      <span>
        <strong>{amount(used)}</strong>{" "}
        <span className="muted small nowrap">{limit ? `of ${amount(limit)}` : "turned off"}</span>
      </span>
      <div className="meter">
        <div style={{ width: `${Math.min(1, share) * 100}%`, background: `var(--${tone ?? "series-1"})` }} />
      </div>
    </div>
  );
}
