"""A hundred model-written tools: five things to do with each of twenty subjects."""

SUBJECTS = """
    issue:issue in the bug tracker|pull_request:pull request|invoice:invoice for a customer
    |contact:contact in the address book|event:calendar event|playlist:music playlist
    |container:Docker container|table:database table|page:wiki page|channel:chat channel
    |bookmark:browser bookmark|photo_album:album of photos|dns_record:DNS record of a domain
    |virtual_machine:virtual machine|expense:expense report|recipe:cooking recipe
    |backup:backup snapshot|ticket:support ticket|newsletter:email newsletter|scene:lighting scene
"""
VERBS = {
    "list": "List every {}", "get": "Get the details of one {}", "create": "Create a new {}",
    "update": "Change an existing {}", "delete": "Delete a {} for good",
}  # fmt: skip
_NAMED = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
TOOLS = [
    {
        "name": f"{verb}_{subject}{'s' * (verb == 'list')}",
        "description": text.format(meaning),
        "inputSchema": {"type": "object"} if verb == "list" else _NAMED,
    }
    for subject, meaning in (each.strip().split(":") for each in SUBJECTS.split("|"))
    for verb, text in VERBS.items()
]
