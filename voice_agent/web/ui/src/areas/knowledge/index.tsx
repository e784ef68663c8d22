import { Navigate, Route, Routes } from "react-router";
import { Page } from "../../kit";
import { useConsole } from "../../shell/context";
import { Questions } from "./answers/Questions";
import { DocumentPage } from "./documents/DocumentPage";
import { Documents } from "./documents/Documents";
import "./knowledge.css";
import { useLearning } from "./learning/Automatic";
import { Consolidation } from "./learning/Consolidation";
import { ImprovementPage, Improvements } from "./learning/Improvements";
import { Memories } from "./memories/Memories";
import { Recall } from "./memories/Recall";
import { PlanPage } from "./plans/PlanPage";
import { Plans } from "./plans/Plans";
import { Examples } from "./skills/Examples";
import { SkillPage } from "./skills/SkillPage";
import { Skills } from "./skills/Skills";

export default function Knowledge() {
  const { agent } = useConsole();
  const tabs = [
    { to: "/knowledge/memories", label: "Memories" },
    { to: "/knowledge/documents", label: "Documents" },
    { to: "/knowledge/questions", label: "Questions" },
    { to: "/knowledge/skills", label: "Skills" },
    { to: "/knowledge/plans", label: "Plans" },
    { to: "/knowledge/improvements", label: "Improvements", count: useLearning().data?.awaiting_review },
    { to: "/knowledge/consolidation", label: "Consolidation" },
    { to: "/knowledge/recall", label: "Recall" },
  ];
  return (
    <Page title="Knowledge" about={`What ${agent.name} knows, is working on, and proposes to learn.`} tabs={tabs}>
      <Routes>
        <Route path="memories" element={<Memories />} />
        <Route path="documents" element={<Documents />} />
        <Route path="documents/:id" element={<DocumentPage />} />
        <Route path="questions" element={<Questions />} />
        <Route path="skills" element={<Skills />} />
        <Route path="skills/examples" element={<Examples />} />
        <Route path="skills/read/:slug" element={<SkillPage />} />
        <Route path="plans" element={<Plans />} />
        <Route path="plans/:number" element={<PlanPage />} />
        <Route path="improvements" element={<Improvements />} />
        <Route path="improvements/:id" element={<ImprovementPage />} />
        <Route path="consolidation" element={<Consolidation />} />
        <Route path="recall" element={<Recall />} />
        <Route path="*" element={<Navigate to="/knowledge/memories" replace />} />
      </Routes>
    </Page>
  );
}
