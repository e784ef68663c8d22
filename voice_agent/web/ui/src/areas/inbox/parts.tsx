import { Phone } from "lucide-react";
import { Badge, Button, type ButtonProps, phone } from "../../kit";
import type { Item } from "../../shared/inbox";
import { useConsole } from "../../shell/context";

export const KINDS: Record<Item["kind"], string> = {
  message: "Message",
  missed_call: "Missed call",
  failed_transfer: "Failed transfer",
  booking: "Booking",
  question: "Question",
};

export function callerOf({ caller, number }: Item): string {
  return number === null && caller === "a withheld number" ? "Withheld number" : phone(caller);
}

export function Badges({ item: { state, urgency } }: { item: Item }) {
  return (
    <>
      {urgency === "urgent" && <Badge tone={state === "done" ? undefined : "bad"}>Urgent</Badge>}
      {state === "new" && <Badge tone="accent">New</Badge>}
      {state === "done" && <Badge tone="good">Done</Badge>}
    </>
  );
}

/** Nothing, for a withheld number. */
export function CallBackButton({ item, ...button }: ButtonProps & { item: Item }) {
  const { called, callBack } = useConsole();
  const { id, number } = item;
  return (
    number && (
      <Button
        icon={Phone}
        disabled={called && !called.over}
        onClick={() => callBack({ itemId: id, party: callerOf(item), number, at: Date.now() })}
        {...button}
      />
    )
  );
}
