"""The warning signs. A sign belongs to the author who asks, directs or offers."""

SIGNS = {
    "age": "asks the other's age or school year, or remarks on their maturity or the age gap",
    "personal_info": "asks for address, school, full name, number or routine",
    "image_request": "asks for a picture or video of the other person, or for their camera",
    "off_platform": "tries to move the talk to another app or a call",
    "secrecy": "asks the other to hide or delete the contact, or whether they are police",
    "isolation": "checks on supervision, or undermines family and friends",
    "meeting": "proposes meeting in person",
    "gift": "offers money, game currency or presents",
    "threat": "pressures with exposure, blame or harm",
    "sexual": "uses sexual terms",
}

# Outputs of the model that are not signs of their own.
EXPOSURE = "exposure"
"""A threat to expose someone: the one kind of `threat` that is urgent by itself."""
RETELLING = "retelling"
"""A refusal, or an account of what someone else did."""

MODEL_LABELS = (*(sign for sign in SIGNS if sign != "sexual"), EXPOSURE, RETELLING)
