"""A model on loopback that makes a fixed list of tool calls, one a turn, in each of the four APIs that hosts speak."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    def __init__(self, prompt, calls):
        """`calls` are pairs of a tool's name and its arguments. They are made in the conversation that has `prompt`."""
        self.prompt = prompt
        self.calls = calls
        self.requests = []
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.model = self
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def has_read(self, text):
        return any(text in request for request in self.requests)

    def judgement(self, request):
        """As the judge, it finds that MongoDB conflicts with every decision. None for any other request."""
        text = json.dumps(request).replace("\\", "")
        if "You compare a proposal" not in text:
            return None
        question = text[text.index('{"decisions":[') :]
        relation = "conflicts" if "MongoDB" in question else "consistent"
        ids = re.findall(r'"id":"([^"]+)","title"', question)
        return {id: {"reason": "MongoDB", "relation": relation, "confidence": 0.9, "quote": ""} for id in ids}

    def words(self, request):
        judgement = self.judgement(request)
        return json.dumps(judgement) if judgement else "Finished."

    def next_call(self, request, result_marker):
        """Each result in the conversation stands for a call that was made. Hosts also ask for titles, with no tools."""
        text = json.dumps(request)
        made = text.count(result_marker)
        if judgement := self.judgement(request):
            # Claude Code takes an answer in a given shape as the call of a tool.
            wants_tool = '"name": "StructuredOutput"' in text and made == 0
            return {"id": "answer", "name": "StructuredOutput", "arguments": judgement} if wants_tool else None
        if not request.get("tools") or self.prompt not in text or made >= len(self.calls):
            return None
        name, arguments = self.calls[made]
        return {"id": f"call_{made}", "name": name, "arguments": arguments}

    def as_anthropic(self, request):
        call = self.next_call(request, '"type": "tool_result"')
        if call:
            block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": self.words(request)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.requests)}", "role": "assistant", "model": request["model"], "content": []}
        return [
            {"type": "message_start", "message": {**message, "type": "message", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def as_responses(self, request):
        call = self.next_call(request, '"type": "function_call_output"')
        if call:
            arguments = json.dumps(call["arguments"])
            item = {"type": "function_call", "call_id": call["id"], "name": call["name"], "arguments": arguments}
        else:
            content = [{"type": "output_text", "text": self.words(request)}]
            item = {"type": "message", "id": "last", "role": "assistant", "content": content}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response", "output": [item]}},
        ]

    def as_chat(self, request):
        call = self.next_call(request, '"role": "tool"')
        delta = {"role": "assistant", "content": self.words(request)}
        if call:
            function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
            tool_call = {"index": 0, "id": call["id"], "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [tool_call]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
        return [{"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "any", "choices": [choice]}]

    def as_gemini(self, request):
        call = self.next_call(request, '"functionResponse": {')
        part = {"text": self.words(request)}
        if call:
            part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        model.requests.append(body)
        apis = {
            "/messages": model.as_anthropic,
            "/responses": model.as_responses,
            "/completions": model.as_chat,
            ":streamGenerateContent": model.as_gemini,
        }
        path = self.path.partition("?")[0]
        answer = next((api for ending, api in apis.items() if path.endswith(ending)), None)
        if not answer:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(json.loads(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if answer == model.as_chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass
