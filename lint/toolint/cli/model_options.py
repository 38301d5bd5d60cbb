"""The options that say which model the roles run on."""

import click

model = click.option("--model", metavar="NAME", help="Take every role to run on this model.")
context = click.option(
    "--context", metavar="N", type=click.IntRange(min=1), help="The tokens of context that every role's model gets."
)
download = click.option("--download", is_flag=True, help="Fetch the configured tokenizer from its hub.")
