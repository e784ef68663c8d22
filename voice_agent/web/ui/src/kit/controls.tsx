import { LoaderCircle, type LucideIcon, Upload } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { useChoice } from "./actions";
import { words } from "./format";

export interface ButtonProps extends ComponentProps<"button"> {
  primary?: boolean;
  danger?: boolean;
  quiet?: boolean;
  busy?: boolean;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
}

export function Button({ primary, danger, quiet, busy, icon: Icon, label, children, onClick, ...rest }: ButtonProps) {
  const looks = ["button", primary && "primary", danger && "danger", quiet && "quiet"].filter(Boolean).join(" ");
  return (
    <button
      type="button"
      className={looks}
      aria-label={label}
      title={label}
      // Not `disabled`, which would take the keyboard's focus away.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** Around one input, select or textarea. */
export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is its child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <span className="muted small">{hint}</span>}
    </div>
  );
}

interface SelectProps<T extends string> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  value: T;
  /** The values, or each value's label. */
  options: readonly T[] | Record<T, string>;
  /** `before` is what it showed. One that saves at once sends that as `seen`. */
  onChange: (value: T, before: T) => void;
}

export function Select<T extends string>({ value, options, onChange, ...rest }: SelectProps<T>) {
  const [shown, choose] = useChoice(value, (chosen): void => onChange(chosen, shown));
  const pairs = Array.isArray(options) ? options.map((one: T) => [one, words(one)]) : Object.entries(options);
  return (
    <select {...rest} value={shown} onChange={(event) => choose(event.target.value as T)}>
      {pairs.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ checked, onChange, ...rest }: CheckboxProps) {
  const [shown, choose] = useChoice(checked, onChange);
  return <input type="checkbox" {...rest} checked={shown} onChange={(event) => choose(event.target.checked)} />;
}

interface SwitchProps {
  label: string;
  hint?: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ label, hint, checked, disabled, onChange }: SwitchProps) {
  const [shown, choose] = useChoice(checked, onChange);
  return (
    <label className="switch">
      <input
        type="checkbox"
        role="switch"
        aria-checked={shown}
        checked={shown}
        disabled={disabled}
        onChange={(event) => choose(event.target.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** It reports what is typed once the typing pauses. */
export function Search({ label, onSearch }: { label: string; onSearch: (text: string) => void }) {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(text.trim()), 250);
    return () => clearTimeout(timer);
  }, [text, onSearch]);
  return (
    <input
      type="search"
      className="grow"
      aria-label={label}
      placeholder={label}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

export interface Uploaded {
  name: string;
  /** Base64, since the server works out a file's encoding itself. */
  content: string;
}

export function UploadButton({
  onFile,
  accept,
  ...rest
}: ButtonProps & { accept?: string; onFile: (file: Uploaded) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const read = (file: File) => {
    const reader = new FileReader();
    reader.onload = () => onFile({ name: file.name, content: String(reader.result).split(",")[1] ?? "" });
    reader.readAsDataURL(file);
  };
  return (
    <>
      <Button icon={Upload} {...rest} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={accept}
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) read(target.files[0]);
          target.value = "";
        }}
      />
    </>
  );
}

export function download(file: Blob, name: string) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
