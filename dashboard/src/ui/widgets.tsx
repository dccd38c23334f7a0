/** Small components shared by every page. */

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import { type ButtonHTMLAttributes, cloneElement, type ReactElement, type ReactNode, useId } from "react";
import type { Tone } from "../scene/types";

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon?: LucideIcon;
  kind?: "primary" | "quiet" | "danger";
  busy?: boolean;
  /** For a button that shows only its icon. */
  label?: string;
}

export function Button({ icon, kind, busy, label, children, onClick, ...rest }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={`button ${kind ?? ""} ${label ? "square" : ""}`}
      aria-label={label}
      title={label}
      aria-disabled={busy} // not `disabled`, which would take the keyboard's focus away
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}

export function Badge({
  tone = "plain",
  icon: Icon,
  children,
}: {
  tone?: Tone | "live";
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={`badge ${tone}`}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** A label and a hint for one input, select or textarea. */
export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactElement<Record<string, unknown>>;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Card({ title, aside, children }: { title: ReactNode; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="card">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Page({
  title,
  lead,
  aside,
  children,
}: {
  title: string;
  lead: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <main className="page">
      <title>{`${title} · Anthill`}</title>
      <header>
        <div>
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </div>
        {aside}
      </header>
      {children}
    </main>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}

/** An error message, or nothing. */
export function Problem({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      <CircleAlert />
      <span>{error.message}</span>
    </p>
  );
}

export function Loading() {
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" /> Loading
    </p>
  );
}

/** Renders a query's data, or else its error or a spinner. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  return (
    <>
      <Problem error={query.error} />
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

/** A progress bar. It is hidden from screen readers, since the figure beside it says the same. */
export function Meter({ share, tone = "plain" }: { share: number; tone?: Tone }) {
  return (
    <span className={`meter ${tone}`} aria-hidden>
      <span style={{ width: `${Math.min(100, (share || 0) * 100)}%` }} />
    </span>
  );
}

export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of).map(([name, value]) =>
        value === null || value === undefined || value === false ? null : (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ),
      )}
    </dl>
  );
}
