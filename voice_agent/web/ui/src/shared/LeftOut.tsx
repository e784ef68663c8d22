import type { Schemas } from "../api";
import { count, Note, WithCode } from "../kit";

export function LeftOut({ rows }: { rows: Schemas["LeftOutRows"] }) {
  if (!rows.count) return null;
  return (
    <>
      <Note tone="warn">
        {count(rows.count, "row")} left out. Correct the file and import it again: nothing is added twice.
      </Note>
      <ul className="list small">
        {rows.first.map(({ line, message }) => (
          <li key={`${line} ${message}`} className="text">
            <span className="muted">Line {line}:</span> <WithCode text={message} />
          </li>
        ))}
        {rows.count > rows.first.length && <li className="muted">And {rows.count - rows.first.length} more.</li>}
      </ul>
    </>
  );
}
