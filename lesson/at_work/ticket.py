"""The ticket's contract as a Pydantic class, and the settings that the other programs share."""

import os
from typing import Literal

from pydantic import BaseModel, ConfigDict

SERVER = os.environ.get("OLLAMA_HOST", "http://127.0.0.1:11434")
MODEL = "smollm2:360m"
INSTRUCTION = "Give the ticket's categorie, priorite and montant as JSON. Use null if absent."


class Ticket(BaseModel):
    categorie: Literal["facturation", "technique"] | None
    priorite: Literal["basse", "haute"] | None
    montant: int | None


class StrictTicket(Ticket):
    model_config = ConfigDict(strict=True, extra="forbid")


def chat(text):
    return [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": text}]
