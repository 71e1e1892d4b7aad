"""watchbill checks what an AI agent says it did against what its tools really did."""
