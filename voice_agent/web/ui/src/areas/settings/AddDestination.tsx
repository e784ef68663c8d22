import { useState } from "react";
import { api, type Schemas, useAction } from "../../api";
import { Field, FormDialog, Select, useForm } from "../../kit";
import { DestinationChoices, USUAL } from "./DestinationChoices";
import "./settings.css";

type Form = Schemas["NewDestination"]["form"];

const KINDS: Record<Form["kind"], string> = {
  email: "Email",
  sms: "SMS",
  ntfy: "ntfy",
  telegram: "Telegram",
  slack: "Slack",
  url: "An Apprise URL",
};

interface Asked {
  name: string;
  label: string;
  hint?: string;
  type?: "email" | "tel" | "password";
  required?: boolean;
}

const ASKED: Record<Form["kind"], Asked[]> = {
  email: [
    { name: "to", label: "Your email address", type: "email", required: true },
    { name: "server", label: "Mail server", hint: "Like smtp.example.com:587. Gmail and the like need none." },
    { name: "user", label: "User", hint: "If it is not your address." },
    { name: "password", label: "Password", type: "password", hint: "Most providers want an app password." },
    { name: "sender", label: "Sender's address", type: "email", hint: "If it is neither of the above." },
  ],
  sms: [
    { name: "to", label: "Your mobile number", type: "tel", required: true },
    {
      name: "sender",
      label: "Sent from",
      type: "tel",
      hint: "Leave the rest empty to use your Twilio or Telnyx line.",
    },
    { name: "account", label: "Twilio account SID", hint: "Empty for Telnyx." },
    { name: "key", label: "Auth token or API key", type: "password" },
  ],
  ntfy: [
    { name: "topic", label: "Topic", required: true, hint: "On ntfy.sh, whoever guesses it can read it." },
    { name: "server", label: "Server", hint: "Empty for https://ntfy.sh." },
    { name: "token", label: "Access token", type: "password", hint: "If the topic needs one." },
  ],
  telegram: [
    { name: "token", label: "Bot token", type: "password", required: true, hint: "@BotFather makes a bot for you." },
    {
      name: "chat",
      label: "Chat id",
      required: true,
      hint: "Write to your bot, and then find it at api.telegram.org/botTOKEN/getUpdates.",
    },
  ],
  slack: [
    {
      name: "webhook",
      label: "Webhook URL",
      type: "password",
      required: true,
      hint: "From your Slack app's Incoming Webhooks.",
    },
  ],
  url: [
    {
      name: "url",
      label: "URL",
      type: "password",
      required: true,
      hint: "mailto, mailtos, ntfy, ntfys, tgram, slack, twilio or telnyx.",
    },
  ],
};

export function AddDestination({ onClose }: { onClose: () => void }) {
  const [kind, setKind] = useState<Form["kind"]>("email");
  // By kind, so that one service's token is never sent to another.
  const [typed, setTyped] = useState<Record<string, Record<string, string>>>({});
  const { values, set } = useForm(USUAL);
  const form = { kind, ...typed[kind] } as Form;
  const add = useAction(() => api.POST("/api/destinations", { body: { ...values, form } }), onClose);
  return (
    <FormDialog title="Add a destination" submit="Add" action={add} onSubmit={() => add.mutate()} onClose={onClose}>
      <Field label="Send by">
        <Select value={kind} options={KINDS} onChange={setKind} />
      </Field>
      {ASKED[kind].map(({ name, label, hint, type, required }) => (
        <Field key={`${kind} ${name}`} label={label} hint={hint}>
          <input
            type={type}
            required={required}
            autoComplete={type === "password" ? "new-password" : "off"}
            autoCapitalize="none"
            value={typed[kind]?.[name] ?? ""}
            onChange={(event) => setTyped({ ...typed, [kind]: { ...typed[kind], [name]: event.target.value } })}
          />
        </Field>
      ))}
      <DestinationChoices values={values} set={set} />
    </FormDialog>
  );
}
