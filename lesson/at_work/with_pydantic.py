from pydantic import ValidationError
from ticket import StrictTicket, Ticket


def amount(contract, spelling):
    raw = '{"categorie": null, "priorite": null, "montant": ' + spelling + "}"
    try:
        return contract.model_validate_json(raw).montant
    except ValidationError:
        return "refused"


print(f"{'montant':20}  Ticket  StrictTicket\n{'-' * 20}  ------  ------------")
for spelling in ("true", '"1"', '1, "devise": "EUR"', '1, "montant": 99999'):
    print(f"{spelling:20}  {amount(Ticket, spelling):6}  {amount(StrictTicket, spelling):>12}")
