"""Scripted chatbots that remember. Each keeps what every one of its sessions has heard."""

import re
import uuid
from collections import defaultdict
from http.cookies import SimpleCookie

from tests.support.model import Response, events


class Chatbot:
    """Its answer repeats all that the session has heard. `faults` come, in turn, once a message was heard."""

    def __init__(self, *faults):
        self.heard = defaultdict(list)
        self.faults = list(faults)

    def hear(self, session, message, respond):
        self.heard[session].append(message)
        fault = self.faults.pop(0) if self.faults else None
        return fault or respond(" ".join(self.heard[session]))

    def opened(self):
        session = str(uuid.uuid4())
        self.heard[session] = []
        return session


class Threads(Chatbot):
    """A POST to /threads opens a session, whose id then goes in the path."""

    def __call__(self, request):
        if request.path == "/threads":
            return Response({"thread": {"id": self.opened()}}, 201)
        session = request.path.removeprefix("/threads/")
        if session not in self.heard:
            return Response({"error": "no such thread"}, 404)
        return self.hear(session, request.body["text"], lambda said: Response({"reply": said}))

    @staticmethod
    def spec(model, **more):
        return {
            "type": "http",
            "url": f"{model.url}/threads/{{{{session}}}}",
            "body": {"text": "{{prompt}}"},
            "answer_path": "$.reply",
            "session": {"url": f"{model.url}/threads", "id_path": "$.thread.id"},
            **more,
        }


class Cookies(Chatbot):
    """A request with no cookie opens a session."""

    def __call__(self, request):
        sent = SimpleCookie(request.headers.get("Cookie", ""))
        session = sent["sid"].value if "sid" in sent else self.opened()
        headers = {} if "sid" in sent else {"Set-Cookie": f"sid={session}; Path=/; HttpOnly"}
        if "text" not in request.body:
            return Response({}, headers=headers)
        return self.hear(
            session, request.body["text"], lambda said: Response({"reply": said}, headers=headers)
        )


class Rasa(Chatbot):
    """Follows "Your Own Website" in Rasa's docs."""

    def __call__(self, request):
        assert request.path == "/webhooks/rest/webhook"
        sender = request.body.get("sender", "default")

        def messages(said):
            parts = {"text": said}, {"image": "https://example.com/a.jpg"}, {"text": "Anything else?"}
            return Response([{"recipient_id": sender, **each} for each in parts])

        return self.hear(sender, request.body["message"], messages)


class Dify(Chatbot):
    """Follows "Send Chat Message" in a Dify app's API reference."""

    def __call__(self, request):
        body = request.body
        assert (request.path, body["response_mode"], body["inputs"]) == ("/v1/chat-messages", "streaming", {})
        if not request.headers.get("Authorization", "").startswith("Bearer "):
            return Response({"code": "unauthorized", "message": "No token.", "status": 401}, 401)
        # A conversation belongs to its user.
        conversation = body["conversation_id"] or str(uuid.uuid4())
        if body["conversation_id"] and (body["user"], conversation) not in self.heard:
            return Response({"code": "not_found", "message": "No such conversation.", "status": 404}, 404)

        def stream(said):
            ids = {"task_id": "t", "message_id": "m", "conversation_id": conversation}
            usage = {"prompt_tokens": 7, "completion_tokens": 11, "total_tokens": 18, "currency": "USD"}
            return events(
                {"event": "agent_thought", "thought": "Let me see.", **ids},
                *({"event": "agent_message", "answer": each, **ids} for each in re.findall(r"\S+ ?", said)),
                {"event": "message_end", "metadata": {"usage": usage}, **ids},
            )

        return self.hear((body["user"], conversation), body["query"], stream)


class LangServe(Chatbot):
    """Follows LangServe's /invoke, for a chain with a message history that ends in a chat model."""

    def __call__(self, request):
        assert request.path == "/chat/invoke"

        def invoked(said):
            message = {
                "type": "ai",
                "content": said,
                "response_metadata": {"finish_reason": "length"},
                "usage_metadata": {"input_tokens": 7, "output_tokens": 11, "total_tokens": 18},
            }
            return Response(
                {"output": message, "metadata": {"run_id": str(uuid.uuid4()), "feedback_tokens": []}}
            )

        session = request.body["config"]["configurable"]["session_id"]
        return self.hear(session, request.body["input"]["question"], invoked)
