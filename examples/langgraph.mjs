// A LangGraph.js agent whose tools are those of `masread mcp`.
//
//     npm install @langchain/core @langchain/langgraph @langchain/mcp-adapters
//     node examples/langgraph.mjs STORE
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { fileURLToPath } from "node:url";

const [store] = process.argv.slice(2);
if (!store) throw new Error("Name the store's folder.");

// So that this runs without an API key, a script stands in for the chat model. Put any that can call tools in its place.
const model = fakeModel()
  .respondWithTools([{ name: "remember", args: { text: "The release is on 14 March.", subject: "Release" } }])
  .respondWithTools([{ name: "recall", args: { question: "When is the release?" } }])
  .respond((messages) => new AIMessage(`From memory: ${JSON.parse(messages.at(-1).text).notes[0].text}`));

const masread = fileURLToPath(new URL("dist/apps/cli/main.js", import.meta.resolve("masread/package.json")));
const adapter = new MCPAdapter({
  prefixToolNameWithServerName: false,
  servers: {
    masread: { command: process.execPath, args: [masread, "mcp", "--store", store, "--writer", "assistant"] },
  },
});

try {
  const tools = await adapter.listTools();
  const agent = new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.bindTools(tools).invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile();
  const request = "Note that the release is on 14 March, and check that you have it.";
  const { messages } = await agent.invoke({ messages: [{ role: "user", content: request }] });
  console.log(messages.at(-1).text);
} finally {
  await adapter.close();
}
