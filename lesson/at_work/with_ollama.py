import ollama
from ticket import MODEL, SERVER, StrictTicket, chat


def ask(text, max_tokens=128):
    reply = ollama.Client(SERVER).chat(
        MODEL,
        chat(text),
        format=StrictTicket.model_json_schema(),
        options={"temperature": 0, "num_predict": max_tokens},
    )
    return reply.message.content, reply.done_reason


if __name__ == "__main__":
    print(ask("Catégorie : technique. Priorité : haute. Montant : 260."))
    print(ask("Catégorie : technique. Priorité : haute. Montant : 260.", max_tokens=10))
