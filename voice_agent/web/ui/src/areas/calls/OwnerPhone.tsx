import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, useRead } from "../../api";
import { Button, Card, ConfirmButton, count, Field, FormDialog, Loaded, Note, phone } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { EntryList } from "./EntryList";

export function OwnerPhone() {
  const access = useRead(["owner-phone"], () => api.GET("/api/owner-phone"), { live: ["notices", "sessions"] });
  const [choosing, setChoosing] = useState(false);
  const removePin = useAction(() => api.DELETE("/api/owner-phone/pin"));
  return (
    <Loaded query={access}>
      {({ numbers, has_pin, pin_version, wrong_pins_today }) => (
        <>
          <p className="muted">
            Ring one of your lines from a number of yours, and key in your PIN and #. You then get your messages,
            reminders and memories, but nothing sensitive. <Link to="/tools/grants">Grants</Link> can add tools.
          </p>
          <Card>
            <EntryList
              legend="Your numbers"
              hint="A number alone proves nothing. Removing one ends your call from it."
              entries={numbers.map((number) => ({ value: number, label: phone(number) }))}
              add={(number) => api.PATCH("/api/owner-phone", { body: { add_numbers: [number] } })}
              remove={(number) => api.PATCH("/api/owner-phone", { body: { remove_numbers: [number] } })}
              input={(props) => <input type="tel" maxLength={40} placeholder="+1 202 555 0143" {...props} />}
            />
          </Card>
          <Card
            title="Your PIN"
            about={has_pin ? "It is set, and cannot be shown." : "Without one, you are a caller like any other."}
            actions={
              <>
                <Button icon={KeyRound} primary={!has_pin} onClick={() => setChoosing(true)}>
                  {has_pin ? "Change PIN" : "Set a PIN"}
                </Button>
                {has_pin && (
                  <ConfirmButton
                    icon={Trash2}
                    label="Remove your PIN"
                    question="Remove your PIN?"
                    consequence="Any call that it has opened ends."
                    confirm="Remove PIN"
                    action={removePin}
                  />
                )}
              </>
            }
          >
            {wrong_pins_today > 0 && (
              <Note tone="warn">
                {count(wrong_pins_today, "wrong PIN")} today. Too many lock it until tomorrow, or until you change it.
              </Note>
            )}
          </Card>
          {choosing && <NewPin pin_version={pin_version} onClose={() => setChoosing(false)} />}
        </>
      )}
    </Loaded>
  );
}

function NewPin({ pin_version, onClose }: { pin_version: string | null; onClose: () => void }) {
  const form = useRecordForm({ pin_version }, () => ({ pin: "" }));
  const save = useSave(form, (seen) => api.PUT("/api/owner-phone/pin", { body: { ...form.values, seen } }), onClose);
  return (
    <FormDialog title="Your PIN" submit="Set PIN" action={save} onSubmit={save.mutate} onClose={onClose}>
      <Field label="New PIN" hint="6 to 8 digits, in no simple pattern. It ends any call that the old one has opened.">
        <input required type="password" inputMode="numeric" autoComplete="new-password" {...form.bind("pin")} />
      </Field>
    </FormDialog>
  );
}
