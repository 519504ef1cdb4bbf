import pytest

from formhunter.forms import read_forms
from formhunter.page import Page

# "@" is a text box, "[]" a tick box and "()" a radio button.
LAYOUTS = [
    ("<div><input id=a placeholder=x><label for=a>Title</label></div>", "Title"),
    ("<div>@<label>Title</label></div><div>@<label>Author</label></div>", "Title|Author"),
    ("<div><input placeholder=' '><span>Town</span></div><div>@<span>Job</span></div>", "Town|Job"),
    ("<fieldset><legend>Title</legend>@</fieldset><fieldset><legend>By</legend>@", "Title|By"),
    ("<fieldset><legend>Kind</legend>() New () Used</fieldset>Title @", "New|Used|Title"),
    ("<fieldset><legend>Price</legend>From @ to @</fieldset>", "From|to"),
    ("<ul><li>Title @<li>Author @<li>[] Signed</ul>", "Title|Author|Signed"),
    ("Title<br>@<br>Author<br>@<br>", "Title|Author"),
    ("<b>Title</b><br>@ <i>any words</i><br><b>Author</b><br>@", "Title|Author"),
    ("@ Title<br>@ Author<br>", "Title|Author"),
    ("<table><tr><td>Title<td><table><tr><td>@</table><tr><td>By<td>@</table>", "Title|By"),
    ("<table><tr><td><table><tr><td>A<tr><td>@</table><td><table><tr><td>B<tr><td>@", "A|B"),
    ("<table><tr><th rowspan=2>Book<th>A<th>B<tr><td>@<td>@</table>", "A|B"),
    ("<table><tr><th colspan=2>Years<th>Town<tr><td>@<td>@<td>@</table>", "Years|Years|Town"),
    ("<table><tr><th colspan=2>Find<tr><td>Title<td>@<tr><td>By<td>@</table>", "Title|By"),
    ("<table><tr><th rowspan=2>Words<td>@<tr><td>@</table>", "Words|Words"),
    ("<table><tr><td>Title<td>:<td>@<td>whole words<tr><td>By<td>:<td>@</table>", "Title|By"),
    ("<table><thead><tr><th><th>A<th>B<tbody><tr><td>1.<td>@<td>@</table>", "A|B"),
    ("<table><tr><td>A<td>B<tr><td>@<td>@<tr><td>C<td>D<tr><td>@<td>@</table>", "A|B|C|D"),
    ("<table><tr><td>Signed<td>[]<tr><td>Used<td>[]</table>", "Signed|Used"),
    ("<table><tr><th>Signed<th>Used<tr><td>[]<td>[]</table>", "Signed|Used"),
    ("<table><tr><td><img alt=Title><td>@<tr><td><img alt=By><td>@</table>", "Title|By"),
    ("<img alt=Keyword> @ <label><img alt=Town>@</label>", "Keyword|Town"),
    (
        "<p>Title @ <small>e.g. Emma</small><p>Author (surname first) @",
        "Title|Author (surname first)",
    ),
    ("<div><b>Title</b><p class=hint>Any words</p>@</div>", "Title"),
    ("<div><label>Title</label><p>Type any words of it.</p>@</div>", "Title"),
    ("<label for=a>Title <abbr title=required>*</abbr></label><input id=a>* By: @", "Title|By"),
    ("<label for=a>Title <span class=hint>Any words</span></label><input id=a>", "Title"),
    ("<label for=a><i aria-hidden=true>search</i>Title</label><input id=a>", "Title"),
    ("<p>Price: $ @<p>Radius @ km<p>Weight @ kg", "Price|Radius|Weight"),
    ("<label>Salary</label><div><span>EUR</span>@<span>a year</span></div>", "Salary"),
    ("<div dir=rtl>العنوان: @<br>מחבר @</div>", "العنوان|מחבר"),
    ("<p>書名：@　著者：@<p>【出版社】@", "書名|著者|【出版社】"),
    ("<label for=x>Title</label><input id=a><label for=y>By</label><input id=b>", "Title|By"),
    ("<label for=b>By</label><label for=a>Title</label><input name=a><input name=b>", "Title|By"),
    ("<label for=a>Title</label><input id=a><label for=a>By</label><input id=a>", "Title|By"),
    ("<select><option value=''>-- Region --<option>North</select>", "Region"),
    ("Region <select><option value=''>Choose<option>North</select>", "Region"),
    ("<div><div>A</div><div>B</div></div><div><div>@</div><div>@</div></div>", "A|B"),
    ("<h4>Title</h4>@<h4>Author</h4>@", "Title|Author"),
    ("<div>[]<div>Signed</div></div><div>[]<div>Used</div></div>", "Signed|Used"),
    ("<label>Title <input id=a> <button>Go</button></label>", "Title|Go"),
    ("<label>[] I accept the <a href=/help>terms</a></label>", "I accept the terms"),
    ("() $5 () $10", "$5|$10"),
    ("<table><tr><td>@<td>Title<tr><td>@<td>Author</table>", "Title|Author"),
    ("Title @ (exact) Author @", "Title|Author"),
    ("Title @ | Author @ &raquo; Year @", "Title|Author|Year"),
]


@pytest.mark.parametrize(("layout", "labels"), LAYOUTS)
def test_layouts(layout, labels):
    html = layout.replace("@", "<input>").replace("[]", "<input type=checkbox>")
    html = html.replace("()", "<input type=radio>")
    form = read_forms(Page("http://site.test/", f"<form>{html}</form>"))[0]
    assert "|".join(control.label for control in form.controls) == labels
