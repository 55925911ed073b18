"""The same synthetic data in every layout. A genotype is a pair of alleles, or None if untyped."""

import io
import json

import openpyxl


def delimited(rows, delimiter="\t"):
    def quoted(cell):
        return f'"{cell}"' if delimiter in cell else cell

    return "".join(delimiter.join(quoted(str(cell)) for cell in row) + "\n" for row in rows)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _markers(people):
    return list(next(iter(people.values())))


def one_column(people, separator="/"):
    rows = (
        [name, *(separator.join(g or ()) for g in own.values())] for name, own in people.items()
    )
    return [["id", *_markers(people)], *rows]


def two_columns(people, names=("{}.1", "{}.2")):
    header = [name.format(marker) for marker in _markers(people) for name in names]
    rows = (
        [name, *(a for g in own.values() for a in g or ("", ""))] for name, own in people.items()
    )
    return [["Sample", *header], *rows]


def markers_in_rows(people):
    rows = ([m, *("/".join(own[m] or ()) for own in people.values())] for m in _markers(people))
    return [["Marker", *people], *rows]


def markers_in_rows_two_columns(people):
    rows = ([m, *(a for own in people.values() for a in own[m] or "00")] for m in _markers(people))
    return [["Locus", *(f"{name} {i}" for name in people for i in (1, 2))], *rows]


def genemapper(people):
    """A homozygote has one peak."""
    header = ["Sample File", "Sample Name", "Panel", "Marker", "Dye"]
    rows = [[*header, *(f"{what} {i}" for what in ("Allele", "Height") for i in (1, 2, 3)), ""]]
    for well, (name, own) in enumerate(people.items()):
        for index, (marker, genotype) in enumerate(own.items()):
            alleles = list(dict.fromkeys(genotype or ()))
            heights = [700 + (37 * well + 211 * index + 53 * i) % 900 for i in range(len(alleles))]
            pad = [""] * (3 - len(alleles))
            start = [f"well{well + 1}.hid", name, "Synthetic", marker, "BGYR"[index % 4]]
            rows.append([*start, *alleles, *pad, *heights, *pad, ""])
    return rows


def codis(people):
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<CODISImportFile xmlns="urn:synthetic">']
    for name, own in people.items():
        lines.append(f"<SPECIMEN><SPECIMENID>{name}</SPECIMENID>")
        for marker, genotype in own.items():
            values = dict.fromkeys(genotype or ())
            alleles = "".join(f"<ALLELE><ALLELEVALUE>{a}</ALLELEVALUE></ALLELE>" for a in values)
            lines.append(f"  <LOCUS><LOCUSNAME>{marker}</LOCUSNAME>{alleles}</LOCUS>")
        lines.append("</SPECIMEN>")
    return "\n".join([*lines, "</CODISImportFile>\n"])


def json_records(rows):
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])


def with_decimal_commas(rows):
    return [rows[0], *([str(cell).replace(".", ",") for cell in row] for row in rows[1:])]


PROFILE_LAYOUTS = {
    "standard": lambda people: delimited(one_column(people)),
    "dashes": lambda people: delimited(with_decimal_commas(one_column(people, "-")), ";"),
    "commas": lambda people: delimited(one_column(people, ", "), ","),
    "two columns": lambda people: delimited(two_columns(people), ","),
    "repeated names": lambda people: delimited(
        with_decimal_commas(two_columns(people, ["{}"] * 2))
    ),
    "merged headers": lambda people: workbook(two_columns(people, ("{}", ""))),
    "markers in rows": lambda people: delimited(markers_in_rows(people)),
    "people in two columns": lambda people: delimited(markers_in_rows_two_columns(people)),
    "genemapper": lambda people: delimited(genemapper(people)),
    "codis": codis,
    "json": lambda people: json_records(one_column(people)),
}


def long_frequencies(table, name="freq", scale=1):
    rows = (
        [m, allele, f"{f * scale:.10g}"] for m, own in table.items() for allele, f in own.items()
    )
    return [["marker", "allele", name], *rows]


def grid(table, corner="Allele", scale=1):
    alleles = dict.fromkeys(allele for own in table.values() for allele in own)
    rows = ([a, *(f"{own.get(a, 0) * scale:.10g}" for own in table.values())] for a in alleles)
    return [[corner, *table], *rows, ["N", *["404"] * len(table)]]


def familias_text(table):
    return "\n".join(f"{marker}\n{delimited(own.items())}" for marker, own in table.items())


def strider_csv(populations):
    rows = []
    for marker, own in next(iter(populations.values())).items():
        tables = {name: table[marker] for name, table in populations.items() if marker in table}
        rows += [[marker], ["Allele", *tables], ["", *["200"] * len(tables)]]
        rows += [[a, *(table.get(a, "") for table in tables.values())] for a in own]
    return delimited(rows, ",")


def strider_xml(populations):
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<frequencies>"]
    for marker in next(iter(populations.values())):
        lines.append(f"<marker><name>{marker}</name>")
        for name, table in populations.items():
            lines.append(f'  <origin name="{name}" n="200">')
            for allele, freq in table.get(marker, {}).items():
                lines.append(f'    <frequency allele="{allele}">{freq:.6e}</frequency>')
            lines.append("  </origin>")
        lines.append("</marker>")
    return "\n".join([*lines, "</frequencies>\n"])


# Each takes a table, whose population is called Here where the layout has such names.
FREQUENCY_LAYOUTS = {
    "long": lambda table: delimited(long_frequencies(table), ","),
    "counts": lambda table: delimited(long_frequencies(table, "Count", 100_000)),
    "grid": lambda table: delimited([["Synthetic"], *grid(table)], ","),
    "percent": lambda table: delimited(with_decimal_commas(grid(table, "", 100)), ";"),
    "workbook": lambda table: workbook(grid(table)),
    "familias text": familias_text,
    "strider csv": lambda table: strider_csv({"Here": table}),
    "strider xml": lambda table: strider_xml({"Here": table}),
}


def _relations(females, males, links):
    return [females, males, len(links), *(index for link in links for index in link)]


def familias(table, people=None, sexes="", pedigrees=None, known=(0, 0, []), **marker):
    """`sexes` has M or F for each person. A pedigree is extra females, extra males and links."""
    own = {"model": 4, "rate": 0.001, "silent": 0, "dropout": 0, "minor": 0, "theta": 0} | marker
    people, pedigrees, markers = people or {}, pedigrees or {}, list(table)
    lines = ['"Output from Familias, version 3.3.1"', '"Synthetic"', "3.3.1", '""', len(people)]
    for (name, genotypes), sex in zip(people.items(), sexes, strict=True):
        typed = {m: genotype for m, genotype in genotypes.items() if genotype}
        year = "-1 (Consider dropouts)" if name in own.get("marked", ()) else -1
        is_male = "#TRUE#" if sex == "M" else "#FALSE#"
        lines += [f'"{name}"', "#FALSE#", year, "#FALSE#", is_male, len(typed)]
        for m, genotype in typed.items():
            lines += [*map(list(table[m]).index, genotype), markers.index(m)]
    lines += ['"Known relations"', *_relations(*known), len(pedigrees)]
    for index, (name, relations) in enumerate(pedigrees.items()):
        lines += [index, f'"{name}"', *_relations(*relations)]
    lines += [f"#FALSE# (#Databases: 1 ;Theta/Kinship/Fst: {own['theta']} )", len(table), "#FALSE#"]
    for name, alleles in table.items():
        lines += [f'"{name}"', *[own["rate"]] * 2, *[own["model"]] * 2]
        lines += [len(alleles) + bool(own["silent"]), 0.1, 0.1, "1e-006", "1e-006"]
        lines += ["#TRUE#" if own["silent"] else "#FALSE#", own["silent"]]
        lines.append(
            f"{len(alleles)}\t(DatabaseSize = 600 , Dropout probability = {own['dropout']} , "
            f"Minor allele frequency = {own['minor']} )"
        )
        lines += [value for allele, freq in alleles.items() for value in (f'"{allele}"', freq)]
    return "".join(f"{line}\n" for line in lines)


def familias_dvi(table, victims, families):
    """A person is a gender and genotypes. A family is its persons, and links by pedigree."""

    def heading(depth, title):
        return "[" * depth + title + "]" * depth

    def persons(depth, people):
        yield f"nPersons= {len(people)}"
        for number, (name, (gender, typed)) in enumerate(people.items(), 1):
            yield from (heading(depth, f"Person {number}"), f"Name= {name}", f"Gender= {gender}")
            yield from (heading(depth + 1, "DNA data"), f"nSystems= {len(typed)}")
            for marker, (first, second) in typed.items():
                yield from (f"SystemName= {marker}", f"Allele1= {first}", f"Allele2= {second}")

    lines = ["[DVI]", "[[Unidentified persons]]", *persons(3, victims)]
    lines += ["[[Notes]]", "free text", "[[Reference Families]]", f"nFamilies= {len(families)}"]
    for number, (name, (people, pedigrees)) in enumerate(families.items(), 1):
        lines += [heading(3, f"Family {number} "), f"Name= {name}", heading(4, "Persons")]
        lines += [*persons(5, people), heading(4, "Pedigrees"), f"nPedigrees= {len(pedigrees)}"]
        for index, (title, links) in enumerate(pedigrees.items(), 1):
            lines += [heading(5, f"Pedigree {index}"), f"Name= {title}"]
            lines.append(f"nRelations= {len(links)}")
            lines += [f"Parent= {parent}\nChild= {child}" for parent, child in links]
    head = familias(table).replace("\n3.3.1\n", "\n3.3.1 (DVI)\n")
    return "\n".join([head, *lines, "[Prior]", "Size= 100\n"])
