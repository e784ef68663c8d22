import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";

export function Back({ to, children }: { to: string; children: string }) {
  return (
    <Link className="knowledge-back" to={to}>
      <ArrowLeft /> {children}
    </Link>
  );
}
