"""What OpenAI's and Anthropic's APIs require: the formats of messages, and their rules and limits."""
