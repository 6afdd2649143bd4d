"""What belongs to one paper: its figures, its published numbers, and verdicts on its claims."""

from bandit_bench.report.sections import PLOTS, TABLES, Section
from bandit_bench.studies.records import RECORDS
from bandit_bench.studies.table2 import SECTION_A1, TABLE_2
from bandit_bench.studies.verdicts import VERDICTS

# A report, in the order of its page. Sections that its runs cannot fill are left out.
SECTIONS: list[Section] = [*PLOTS, VERDICTS, TABLE_2, SECTION_A1, RECORDS, *TABLES]
