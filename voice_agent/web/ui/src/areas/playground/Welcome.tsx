import { BookOpen, Gauge, ShieldCheck, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "../../kit";

export function Welcome({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <div className="playground-welcome">
      <div className="playground-orb" aria-hidden="true">
        {[30, 62, 100, 62, 30].map((height, place) => (
          <span key={place} style={{ height: `${height}%` }} />
        ))}
      </div>
      <h2>{title}</h2>
      <p className="muted">{about}</p>
      {children}
    </div>
  );
}

const SHOWN = [
  { Icon: Wrench, title: "Tool calls", about: "Each with its arguments and result. Some wait for your approval." },
  { Icon: BookOpen, title: "What is recalled", about: "The memories that each reply was given." },
  { Icon: Gauge, title: "Latency", about: "How long each reply took, stage by stage." },
  { Icon: ShieldCheck, title: "Policy", about: "Which tools are offered, which are withheld, and why." },
];

export function WhatIsShown() {
  return (
    <Card title="While you talk, you see">
      {SHOWN.map(({ Icon, title, about }) => (
        <div key={title} className="playground-shown">
          <Icon />
          <div>
            <h3>{title}</h3>
            <p className="muted small">{about}</p>
          </div>
        </div>
      ))}
    </Card>
  );
}
