import { Ban, Download, KeyRound, Pencil, PhoneOutgoing, Plus, Trash2, Upload, UserSearch, Users } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../api";
import { Badge, Button, Card, ConfirmButton, Empty, Paged, phone, Search } from "../../kit";
import { useContacts } from "../../shared/telephone";
import { BlockNumber } from "./BlockNumber";
import { ContactForm } from "./ContactForm";
import { ContactPin } from "./ContactPin";
import { ImportContacts } from "./ImportContacts";
import { PersonData } from "./PersonData";
import { PlaceCall } from "./PlaceCall";

export function Contacts() {
  const [search, setSearch] = useState("");
  const [open, setOpen] = useState<"add" | "import" | "block">();
  const close = () => setOpen(undefined);
  const contacts = useContacts(search.slice(0, 80));
  const empty = search ? (
    <Empty title="Nobody matches">Try a part of a name, a note or a number.</Empty>
  ) : (
    <Empty title="No contacts yet" icon={Users}>
      Add the people whom your agent may ring by name or recognise by a PIN, or import your address book.
    </Empty>
  );
  return (
    <Card>
      <div className="row">
        <Search label="Search contacts" onSearch={setSearch} />
        <Button icon={Plus} onClick={() => setOpen("add")}>
          Add a contact
        </Button>
        <Button icon={Ban} onClick={() => setOpen("block")}>
          Block a number
        </Button>
        <Button icon={Upload} onClick={() => setOpen("import")}>
          Import
        </Button>
        <a className="button" href="/api/contacts/export" download aria-label="Export as vCard">
          <Download /> vCard
        </a>
        <a className="button" href="/api/contacts/export?format=csv" download aria-label="Export as CSV">
          <Download /> CSV
        </a>
      </div>
      <Paged query={contacts} empty={empty}>
        {(all) => (
          <ul className="list">
            {all.map((contact) => (
              <Contact key={contact.id} contact={contact} />
            ))}
          </ul>
        )}
      </Paged>
      {open === "add" && <ContactForm onClose={close} />}
      {open === "block" && <BlockNumber onClose={close} />}
      {open === "import" && <ImportContacts onClose={close} />}
    </Card>
  );
}

function Contact({ contact }: { contact: Schemas["Contact"] }) {
  const [open, setOpen] = useState<"call" | "edit" | "pin" | "data">();
  const close = () => setOpen(undefined);
  const { name, numbers } = contact;
  const remove = useAction(() =>
    api.DELETE("/api/contacts/{contact_id}", { params: { path: { contact_id: contact.id } } }),
  );
  return (
    <li className="row">
      <div className="calls-contact">
        <div className="row">
          <h3 className="text">{phone(name)}</h3>
          {contact.has_pin && <Badge tone="good">Has a PIN</Badge>}
          {contact.blocked && <Badge tone="bad">Blocked</Badge>}
        </div>
        {contact.note && <p className="muted small text">{contact.note}</p>}
        <div className="row small calls-numbers">
          {numbers.map((number) => (
            <Link
              key={number}
              to={`/calls/conversations?number=${encodeURIComponent(number)}`}
              title="All calls with it"
            >
              {phone(number)}
            </Link>
          ))}
        </div>
      </div>
      <div className="row">
        {!contact.blocked && numbers.length > 0 && (
          <Button quiet icon={PhoneOutgoing} label={`Call ${name}`} onClick={() => setOpen("call")} />
        )}
        <Button quiet icon={KeyRound} label={`PIN of ${name}`} onClick={() => setOpen("pin")} />
        <Button quiet icon={Pencil} label={`Edit ${name}`} onClick={() => setOpen("edit")} />
        <Button quiet icon={UserSearch} label={`Their data: ${name}`} onClick={() => setOpen("data")} />
        <ConfirmButton
          quiet
          icon={Trash2}
          label={`Remove ${name}`}
          question={`Remove ${name}?`}
          consequence={`Their calls, messages and bookings stay, and so do memories about them. Their data, beside this button, erases all of it.${contact.blocked ? " They will no longer be blocked." : ""}`}
          confirm="Remove contact"
          action={remove}
        />
      </div>
      {open === "call" && <PlaceCall to={numbers[0]} onClose={close} />}
      {open === "edit" && <ContactForm contact={contact} onClose={close} />}
      {open === "data" && <PersonData who={contact.id} onClose={close} />}
      {open === "pin" && <ContactPin contact={contact} onClose={close} />}
    </li>
  );
}
