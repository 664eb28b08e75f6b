import type { MethodResponse } from "openapi-fetch";
import type { api } from "./client";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Approval = Result["approvals"][number];
export type Citation = Result["citations"][number];
export type Box = Citation["boxes"][number];
export type Claim = Schemas["Claim"];
export type Comparison = Schemas["Comparison"];
export type ComparisonRow = Schemas["ComparisonRow"];
export type Conversation = MethodResponse<typeof api, "get", "/conversations/{id}">;
export type ConversationSummary = Schemas["ConversationSummary"];
export type Coverage = Schemas["Coverage"];
export type Decision = Schemas["Decision"];
export type Document = Schemas["Document"];
export type Evidence = Schemas["Evidence"];
export type ModelCall = Schemas["ModelCalled"];
export type Plan = Schemas["Plan"];
export type Progress = Schemas["Progress"];
export type Provider = Schemas["ProviderInfo"];
export type Question = Schemas["Request"];
export type Result = Turn["result"];
export type StepResult = Schemas["StepResult"];
export type ToolCall = Result["tool_calls"][number];
export type ToolServer = Schemas["ToolServerHealth"];
export type Turn = Conversation["turns"][number];
export type RunEvent = Extract<Schemas[keyof Schemas], { seq: number; type: string }>;
