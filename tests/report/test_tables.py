from stamp_dagster.core.figures import count
from stamp_dagster.report.numbers import out_of
from stamp_dagster.report.tables import Cell, Column, Row, figure_table


def test_a_cell_names_its_figure_and_is_empty_where_a_row_lacks_one():
    figures = {"x/a/hits": count(1, 2, "Hits."), "elsewhere": count(3, 4, "Hits.")}
    rows = [Row(["a"], "x/a"), Row(["b"], "x/b"), Row(["c"], ids={"hits": "elsewhere"})]
    table = figure_table(figures, "t", "T", ["Who", Column("Hits", "hits", out_of)], rows)
    assert table.headers == ["Who", "Hits"]
    assert [row[1] for row in table.rows] == [Cell("1 of 2", "x/a/hits"), Cell(""), Cell("3 of 4", "elsewhere")]
