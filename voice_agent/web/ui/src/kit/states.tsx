import { CircleAlert, Info, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { ApiError } from "../api";
import { Button } from "./controls";
import { type Tone, WithCode } from "./text";

export function Loading() {
  return (
    <div className="loading" role="status" aria-busy="true">
      <LoaderCircle className="spin" /> Loading…
    </div>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  /** What to do next. */
  children: ReactNode;
}

export function Empty({ title, icon: Icon, action, children }: EmptyProps) {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <h3>{title}</h3>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Note({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="note" data-tone={tone} role="status">
      <Info />
      <div>{children}</div>
    </div>
  );
}

/** Nothing, without an error. */
export function Failure({ error, retry }: { error: Error | null | undefined; retry?: () => unknown }) {
  if (!error) return null;
  const { choices } = error as ApiError;
  return (
    <div className="note failure" data-tone="bad" role="alert">
      <CircleAlert />
      <div>
        <WithCode text={`${error.message} ${(error as ApiError).remedy ?? ""}`} />
        {choices && (
          <div className="row choices">
            {choices.map(({ label, act }) => (
              <Button key={label} onClick={act}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
      {retry && <Button onClick={() => retry()}>Try again</Button>}
    </div>
  );
}

interface Query<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** What was read stays on the screen when reading it again fails, unless it is gone. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  const gone = (query.error as ApiError | null)?.code === "not_found";
  if (query.data !== undefined && !gone) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

interface PagedProps<T> {
  query: Query<T[]> & { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
  empty: ReactNode;
  children: (items: T[]) => ReactNode;
}

export function Paged<T>({ query, empty, children }: PagedProps<T>) {
  return (
    <Loaded query={query}>
      {(items) => (
        <>
          {items.length ? children(items) : empty}
          <Failure error={query.error} retry={query.refetch} />
          {query.hasNextPage && (
            <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show more
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
