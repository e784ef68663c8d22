import { AudioLines, Brain, Ear, GraduationCap, type LucideIcon, ScanSearch, Zap } from "lucide-react";
import type { Schemas } from "../../api";
import { words } from "../../kit";
import { TURN_STAGES } from "../../shared/names";

export type Stage = Schemas["ModelChoiceStage"];

export const OPTIONS = {
  temperature: { label: "Temperature", kind: "number" },
  top_p: { label: "Top p", kind: "number" },
  max_completion_tokens: { label: "Longest answer, in tokens", kind: "number" },
  reasoning_effort: { label: "Reasoning effort", kind: "text" },
  verbosity: { label: "Verbosity", kind: "text" },
  parallel_tool_calls: { label: "Parallel tool calls", kind: "flag" },
  speed: { label: "Speed", kind: "number" },
  instructions: { label: "How to speak", kind: "text" },
  prompt: { label: "Words to expect", kind: "text" },
  speech_region: { label: "Azure's region", kind: "text" },
} as const;
export type Option = keyof typeof OPTIONS;

interface About {
  title: string;
  about: string;
  Icon: LucideIcon;
  options: Option[];
  /** What holds without a model, for a stage that needs none. */
  without?: string;
}

const OF_CHAT: Option[] = [
  "temperature",
  "top_p",
  "max_completion_tokens",
  "reasoning_effort",
  "verbosity",
  "parallel_tool_calls",
];

export const STAGES: Record<Stage, About> = {
  stt: { title: TURN_STAGES.stt, about: "Turns speech into text.", Icon: Ear, options: ["prompt", "speech_region"] },
  llm: {
    title: TURN_STAGES.llm,
    about: "The chat model, which answers and calls tools.",
    Icon: Brain,
    options: OF_CHAT,
  },
  tts: {
    title: TURN_STAGES.tts,
    about: "Turns its answers into speech.",
    Icon: AudioLines,
    options: ["speed", "instructions", "speech_region"],
  },
  realtime: {
    title: "Realtime",
    about: "One speech-to-speech model for talking with you. Calls and text still use the three above.",
    Icon: Zap,
    options: ["speed", "temperature"],
    without: "Not used",
  },
  embeddings: {
    title: "Recall",
    about: "Embeddings, which find memories by meaning. A change indexes them again.",
    Icon: ScanSearch,
    options: [],
  },
  learning: {
    title: "Learning",
    about: "Reads past conversations and assesses improvements.",
    Icon: GraduationCap,
    options: OF_CHAT,
    without: "The same as Thinking",
  },
};

const PROVIDERS: Record<string, string> = {
  local: "On this server",
  openai: "OpenAI",
  compatible: "OpenAI-compatible server",
};

export function providerName(provider: string): string {
  return PROVIDERS[provider] ?? words(provider);
}
