import { Fragment, type ReactNode, useEffect } from "react";
import { NavLink } from "react-router";

export interface Tab {
  to: string;
  label: string;
  count?: number;
}

interface PageProps {
  title: string;
  about?: ReactNode;
  tabs?: Tab[];
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, tabs, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · voice-agent`;
  }, [title]);
  return (
    <div className="page">
      <header>
        <div className="grow">
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {tabs && (
        <nav className="tabs" aria-label={title}>
          {tabs.map(({ to, label, count }) => (
            <NavLink key={to} to={to}>
              {label} {!!count && <span className="count">{count}</span>}
            </NavLink>
          ))}
        </nav>
      )}
      {children}
    </div>
  );
}

interface CardProps {
  title?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Card({ title, about, actions, children }: CardProps) {
  return (
    <section className="card">
      {(title || actions) && (
        <header>
          <div>
            {title && <h2>{title}</h2>}
            {about && <p className="muted">{about}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export interface Column<T> {
  heading: string;
  cell: (row: T) => ReactNode;
  /** Left out at a phone's width. */
  wideOnly?: boolean;
}

export function Table<T>({ rows, columns, keyOf }: { rows: T[]; columns: Column<T>[]; keyOf: (row: T) => string }) {
  const shown = (column: Column<T>) => (column.wideOnly ? "wide-only" : undefined);
  return (
    <div className="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.heading} scope="col" className={shown(column)}>
                {column.heading || <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.heading} className={shown(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
