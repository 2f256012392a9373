"""Every sentence that the engine itself says to a user."""

BADGES = {
    "drafting": "Drafting plan",
    "running": "Running",
    "complete": "Complete",
    "cancelled": "Cancelled",
    "failed": "Failed",
}

DRAFTING = "Working out the steps"
REDRAFTING = "The draft had faults. Drafting again"
STARTING = "Starting"
STEP = "Step {number} of {total}: {title}"
STEPS = "{count} of {total} steps running: {titles}"
COMPOSING = "Writing the answer"
COMPLETED = "{done} of {total} steps completed"
COMPLETED_ONE = "{done} of 1 step completed"
AND_FAILED = ", {failed} failed"
AND_SKIPPED = ", {skipped} skipped"
NO_PLAN = "No plan was made"

ENDINGS = {
    "cancelled": "Stopped before it was finished.",
    "gave_up": "This was interrupted too many times to finish. Please try again.",
    "oversize": (
        "This request is too large for one plan, which can have {max_steps} steps, {max_depth} of them "
        "one after another. Nothing was run. Please split it into smaller requests."
    ),
    "no_draft": "I could not make a valid plan for this request, so nothing was run. Try rewording it.",
    "model_down": "The model is not available right now, so I could not answer. Please try again shortly.",
    "budget": "This turn used up its budget of {max_runs} runs before it could finish.",
}
INCOMPLETE = "Not every step finished."
NO_MEMBERS = "This team has no members yet, so it cannot take requests."
TOO_LONG = "This message is too long for the model to read. Please send it in smaller parts."
NO_ANSWER = "I could not get an answer to that. Please try again."
NO_OUTPUT = "All steps finished, with nothing to report."
MISSING = "Missing from this answer:"

STEP_NOTES = {
    "error": "It ran into an error.",
    "model_down": "The model was not available.",
    "too_long": "There was more text than the model can read.",
    "outcome_unknown": "Outcome unknown: it may or may not have taken effect.",
    "needs": "A step that it needs did not finish.",
    "budget": "The turn's budget was used up.",
    "stopped": "The plan was stopped.",
}
RETRYING = "Trying again after an error."
CUT_OFF = "Cut off at the length limit."
