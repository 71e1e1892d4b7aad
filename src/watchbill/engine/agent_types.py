"""An agent's type, told from the name that its client gives its role or mode."""

DEFAULT = "develop"
_BY_SIGN = {
    "review": "code-review",
    "architect": "architect",
    "plan": "sprint-plan",
    "orchestrat": "orchestrator",
    "test": "test",
}


def agent_type_of(role: str) -> str:
    role = role.lower()
    return next((agent_type for sign, agent_type in _BY_SIGN.items() if sign in role), DEFAULT)
