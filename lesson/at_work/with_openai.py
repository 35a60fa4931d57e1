import openai
from pydantic import ValidationError
from ticket import MODEL, SERVER, StrictTicket, chat

client = openai.OpenAI(base_url=f"{SERVER}/v1", api_key="unused", max_retries=0)


def extract(text, max_tokens=128):
    try:
        choice = client.chat.completions.parse(
            model=MODEL,
            messages=chat(text),
            response_format=StrictTicket,
            temperature=0,
            max_tokens=max_tokens,
        ).choices[0]
    except (openai.OpenAIError, ValidationError) as error:
        return f"loud: {type(error).__name__}"
    if choice.message.refusal or choice.finish_reason != "stop":
        return f"loud: {choice.message.refusal or choice.finish_reason}"
    return choice.message.parsed


if __name__ == "__main__":
    print(extract("Catégorie : technique. Priorité : haute. Montant : 260."))
    print(extract("Catégorie : technique. Priorité : haute. Montant : 260.", max_tokens=10))
    print(extract("Bonjour, merci pour votre réponse."))  # "Hello, thanks for your reply."
