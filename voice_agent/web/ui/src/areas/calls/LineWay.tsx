import { Cable, Cloud, FlaskConical, type LucideIcon, Router } from "lucide-react";
import { Link } from "react-router";
import { Dialog } from "../../kit";
import { manualLink } from "../../shared/links";
import { WAYS, type Way } from "../../shared/telephone";
import { useConsole } from "../../shell/context";
import "./lines.css";

const ABOUT: Record<Way, [LucideIcon, string]> = {
  registration: [Router, "It signs in like a desk phone, with a user name and a password. No port is opened."],
  twilio: [Cloud, "A number in your Twilio account. It needs a public HTTPS address, such as a tunnel's."],
  telnyx: [Cloud, "A number in your Telnyx account. It needs a public HTTPS address, such as a tunnel's."],
  trunk: [Cable, "Through LiveKit's SIP bridge. It needs a public address and open ports."],
  local: [FlaskConical, "No telephone rings. For the playground and for simulated calls."],
};

export function LineWay({ onChosen, onClose }: { onChosen: (way: Way) => void; onClose: () => void }) {
  const { account } = useConsole().me;
  return (
    <Dialog title="Add a line" onClose={onClose}>
      <p>How do its calls come in?</p>
      <div className="line-ways">
        {(Object.keys(WAYS) as Way[]).map((way) => {
          const [Icon, about] = ABOUT[way];
          return (
            <button key={way} type="button" onClick={() => onChosen(way)}>
              <Icon />
              <span>
                <b>{WAYS[way]}</b>
                <span className="muted small">{about}</span>
              </span>
            </button>
          );
        })}
      </div>
      {!account.is_operator && (
        <p className="muted small">
          A trunk or a local line needs a number that the operator has{" "}
          <Link to={manualLink("numbers")}>assigned to you</Link>.
        </p>
      )}
    </Dialog>
  );
}
