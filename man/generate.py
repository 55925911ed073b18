"""Writes the manual pages in man1/ from the command definitions. Run by `make manual`."""

from pathlib import Path

from forensic_cli import __version__
from forensic_cli.commands.catalogue import COMMANDS, SUMMARY
from forensic_cli.commands.harness import command_module, definition
from forensic_cli.commands.help_text import grouped_entries

FOLDER = Path(__file__).parent / "man1"
EXIT_STATUS = {
    "0": "Done.",
    "1": "A --check failed, or --keep-going left cases out.",
    "2": "Bad usage or input. Nothing is written, and an old output file stays as it was.",
    "3": "A fault of the machine or the program, such as a full disk.",
    "130": "Interrupted.",
}
CONVENTIONS = [
    "The main input is standard input or the files named, where - is standard input. Tables may "
    "be TSV, CSV, JSON or xlsx, and their columns are found by name.",
    "Standard output carries the result alone: TSV into a pipe or a file, and a table on a "
    "terminal. Warnings go to standard error, and a run with nothing to report is silent.",
    "Evidence is a table of case, item, lr and log10_lr, whose rows multiply within a case. The "
    "lr commands and simulate write it; combine, trajectory, fragility and threshold read it.",
    "A command that fails leaves its output without a last newline, and the next command refuses "
    "such evidence. A failed stage never becomes a number.",
]
ENVIRONMENT = {
    "FORENSIC_CONFIG": "A YAML file of defaults for options, used unless --config names another.",
    "FORENSIC_DEBUG": "If set, a fault in the program shows its traceback.",
}


def roff(text):
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    text = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return rf"\&{text}" if text.startswith(".") else text


def paragraphs(texts):
    return [line for text in texts for line in (".PP", roff(" ".join(text.split())))][1:]


def terms(pairs):
    return [line for term, text in pairs for line in (".TP", rf"\fB{roff(term)}\fR", roff(text))]


def page_name(command):
    return "-".join(["forensic", *command.split()])


def page(name, summary, sections):
    lines = [f'.TH {name.upper()} 1 "" "forensic {__version__}" "forensic manual"', ".nh", ".ad l"]
    sections = {"NAME": [roff(f"{name} - {summary}")], **sections}
    for title, body in sections.items():
        lines += [f".SH {title}", *body]
    return "\n".join(lines) + "\n"


def command_page(name):
    command, module = definition(name), command_module(name)
    groups = grouped_entries(command)
    arguments = [entry.value for group in groups.values() for entry in group if not entry.flags]
    options = []
    for group, entries in groups.items():
        options += [f".SS {roff(group)}", *terms((entry.usage(), entry.text) for entry in entries)]
    examples = "\n\n".join(module.EXAMPLES).splitlines()
    sections = {
        "SYNOPSIS": [rf"\fBforensic {name}\fR " + roff(" ".join(["[OPTIONS]", *arguments]))],
        "DESCRIPTION": paragraphs(command.help.split("\n\n")),
        "OPTIONS": options,
        "COLUMNS": terms(module.COLUMNS.items()),
        "EXIT STATUS": terms(EXIT_STATUS.items()),
        "EXAMPLES": [
            "From the root of the source tree:",
            ".PP",
            ".nf",
            *map(roff, examples),
            ".fi",
        ],
        "SEE ALSO": [r"\fBforensic\fR(1)"],
    }
    return page(page_name(name), COMMANDS[name], sections)


def main_page():
    commands = ((name, f"{text}. See {page_name(name)}(1).") for name, text in COMMANDS.items())
    sections = {
        "SYNOPSIS": [r"\fBforensic\fR COMMAND [OPTIONS] [FILE...]"],
        "DESCRIPTION": paragraphs([SUMMARY, *CONVENTIONS]),
        "COMMANDS": terms(commands),
        "ENVIRONMENT": terms(ENVIRONMENT.items()),
        "EXIT STATUS": terms(EXIT_STATUS.items()),
        "EXAMPLES": [
            ".nf",
            *map(roff, command_module("lr kinship").EXAMPLES[0].splitlines()),
            ".fi",
        ],
    }
    return page("forensic", "weigh forensic evidence", sections)


def files():
    pages = {FOLDER / f"{page_name(name)}.1": command_page(name) for name in COMMANDS}
    return {FOLDER / "forensic.1": main_page(), **pages}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
