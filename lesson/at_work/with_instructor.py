import instructor
from instructor.core import InstructorRetryException
from pydantic import field_validator
from ticket import MODEL, StrictTicket, chat
from with_openai import client


class Refund(StrictTicket):
    @field_validator("montant")
    @classmethod
    def within_the_limit(cls, montant):
        if montant is not None and montant > 100:
            raise ValueError("montant must be 100 or less")
        return montant


retrying = instructor.from_openai(client, mode=instructor.Mode.JSON_SCHEMA)
retrying.on("completion:response", lambda reply: print(repr(reply.choices[0].message.content)))
messages = chat("Catégorie : facturation. Priorité : haute. Montant : 260.")
try:
    settings = {"model": MODEL, "temperature": 0, "max_tokens": 128, "max_retries": 2}
    print("returned:", retrying.create(response_model=Refund, messages=messages, **settings))
except InstructorRetryException:
    print("loud: every attempt was refused")
