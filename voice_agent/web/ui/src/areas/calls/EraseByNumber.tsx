import { api, useAction } from "../../api";
import { count, Dialog, Done, Field, FormDialog, useForm } from "../../kit";

export const WHAT_IS_ERASED =
  "The words, summary, messages and results go for good, with a call out's objective and facts, and with what the agent read out or proposed from them. Who called, when, how it ended and the record of consent stay. Webhooks that were delivered and earlier backups are out of reach. Bookings are erased too, even those still ahead, and leave your calendar.";

export function EraseByNumber({ number = "", onClose }: { number?: string; onClose: () => void }) {
  const { values, bind } = useForm({ number });
  const erase = useAction(() => api.POST("/api/calls/erase", { body: values }));
  if (erase.data) {
    const { erased } = erase.data;
    return (
      <Dialog title={erased ? `Erased ${count(erased, "call")}` : "Nothing was erased"} onClose={onClose}>
        <p>{erased ? "Their outcomes stay in the list." : `There is no call with ${values.number}.`}</p>
        <Done onClose={onClose} />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="Erase every call with a number"
      submit="Erase calls"
      danger
      action={erase}
      onSubmit={erase.mutate}
      onClose={onClose}
    >
      <Field label="Number">
        <input type="tel" required placeholder="+1 202 555 0143" {...bind("number")} />
      </Field>
      <p className="muted">{WHAT_IS_ERASED}</p>
    </FormDialog>
  );
}
