"""OpenAI's chat completions and Responses, served for any endpoint under any strategy."""
