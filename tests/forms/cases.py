"""Small pages, each with one thing to get wrong, and the text to type in their box `q`."""

BOX = "<input name=q>"
UTF8 = "<meta charset=utf-8>"
PADDING = f"<style>{'@media all; ' * 400}</style>"
EQUIV = "<meta http-equiv=Content-Type content='text/html; charset={}'>"
POST = "action=/s method=post"


def case(inside="", *, form="action=/s", head=UTF8, after="", codec="utf-8", text="green tea"):
    inside = inside if "name=q" in inside else BOX + inside
    return f"{head}<body><form {form}>{inside}</form>{after}".encode(codec), text


def encoded(label, codec, text, head="<meta charset={}>"):
    hidden = f"<input type=hidden name=h value='{text}'><input type=hidden name=_charset_>"
    return case(hidden, head=head.format(label), codec=codec, text=f"{text} €ő")


def inputs(*attributes):
    fields = "".join(f"<input name=n{at} {each}>" for at, each in enumerate(attributes))
    return case(f"{fields}<button formnovalidate>Go</button>")


CASES = {
    "gbk": encoded("gb2312", "gbk", "图书镕"),
    "gb18030": encoded("GB18030", "gb18030", "图书𠀀"),
    "euc-kr": encoded("ks_c_5601-1987", "cp949", "도서똠"),
    "euc-jp": encoded("EUC-JP", "euc_jp", "図書ｶﾅ"),
    "iso-2022-jp": encoded("ISO-2022-JP", "iso2022_jp", "図書"),
    "sjis alias": encoded("x-sjis", "cp932", "表示～㈱", EQUIV),
    "koi8-r": encoded("KOI8-R", "koi8_r", "книга"),
    "1251": encoded("windows-1251", "cp1251", "книга №", EQUIV),
    "latin-2": encoded("ISO-8859-2", "iso8859_2", "książka"),
    "latin-9": encoded("ISO-8859-15", "iso8859_15", "œuvre"),
    "thai": encoded("tis-620", "cp874", "หนังสือ"),
    "hebrew": encoded("windows-1255", "cp1255", "ספר"),
    "ascii": encoded("us-ascii", "ascii", "book"),
    "utf-16": encoded("utf-16", "utf-16", "書"),
    "utf-16 in name only": encoded("utf-16", "utf-8", "書"),
    "late meta": encoded("windows-1251", "cp1251", "книга", PADDING + EQUIV),
    "meta in comment": encoded("koi8-r", "koi8_r", "том", f"<!-- {UTF8} -->" + EQUIV),
    "two metas": encoded("big5", "big5", "書", EQUIV + UTF8),
    "unknown meta": case(head="<meta charset=none>", text="café"),
    "undeclared ascii": case(head="", text="café 書"),
    "undeclared latin": case("Bücher für Schüler", head="", codec="cp1252", text="café"),
    "accept list": case(form="action=/s accept-charset='x ISO-8859-2 utf-8'", text="łódź"),
    "accept commas": case(form="action=/s accept-charset='euc-kr,utf-8'", text="책"),
    "accept utf-16": case(form="accept-charset=utf-16", head=EQUIV.format("gbk"), text="书"),
    "accept unknown": case(form="accept-charset=x", head=EQUIV.format("gbk"), text="书"),
    "multipart gbk": case(
        "<input type=file name=f>",
        form=f"{POST} enctype=multipart/form-data accept-charset=gbk",
        text="书",
    ),
    "plain text": case("<textarea name=t>a\nb</textarea>", form=f"{POST} enctype=text/plain"),
    "plain text get": case(form="action=/s enctype=text/plain", text="a=b & c"),
    "file in get": case("<input type=file name=f value=x>"),
    "button before form": case(
        "<button name=b>Go</button>", form="id=f", head="<button form=f name=a value=1>A</button>"
    ),
    "button after form": case(form="id=f", after="<input type=submit form=f name=a value=1>"),
    "button of other form": case(
        "<button form=g name=a>A</button><button name=b>B</button>", after="<form id=g></form>"
    ),
    "hidden default": case("<button hidden name=a>A</button><button name=b>B</button>"),
    "unnamed image": case("<input type=image alt=Go>"),
    "image with value": case("<input type=image name=go value=Find>"),
    "empty formaction": case("<button formaction=''>Go</button>"),
    "empty caption": case("<input type=submit name=go value=''>"),
    "optgroups": case(
        "<select name=s><optgroup disabled><option>a</optgroup><optgroup><option label=B>b</select>"
    ),
    "disabled prompt": case("<select name=s><option disabled selected>Pick<option>a</select>"),
    "odd selects": case("<select name=s></select><select name=t><option hidden>a</select>"),
    "styled select": case("<select name=s><button>x</button><option><b>a</b> b</select>"),
    "radios": case("<input type=radio name=r value=1 checked><input type=radio name=r checked=no>"),
    "datalist": case(
        "<datalist><input type=hidden name=d value=1><option>a</datalist><output name=o>1</output>"
    ),
    "numbers": inputs("type=number value=1,5", "type=number value=007", "type=number value=' 1'"),
    "dates": inputs("type=date value=1/2/2020", "type=date value=2020-02-01", "type=time value=9"),
    "colours": inputs("type=color", "type=color value=#ABCDEF", "type=color value=#f00"),
    "alpha colours": inputs("type=color value=#1234", "type=color value=#11223344"),
    "ranges": inputs("type=range min=1 max=4", "type=range max=1 step=.1", "type=range value=900"),
    "entities": inputs("value='&eacute;&amp;&nbsp;&#x41;&#150;&copy=1&lt'", "value=a/ value=b"),
    "padded values": inputs("type=email value=' a@b.c '", "value='a\nb'", "type=hidden value='\n'"),
    "dirname": case("<input name=q dirname=q.dir dir=rtl>"),
    "maxlength": case("<input name=q maxlength=5 value=old>"),
    "no action with base": case(form="method=post", head="<base href=/other/>"),
    "query action with base": case(form="action=?a=1 method=post", head="<base href=/other/>"),
    "late base": case(form="action=s", after="<base target=_self><base href='../x/'>"),
    "dead bases": case(
        form="action=s", head="<!--<base href=/a/>--><template><base href=/b/></template>"
    ),
    "odd action": case(form="action=' ../é b/.//s;x=1?k=é&amp;l#f' method=PoSt"),
    "twin boxes": case("<input name=q><input name=q value=2><input name='a[]'><button>Go</button>"),
    "fieldset ends its div": case("<fieldset disabled><div></fieldset><input type=hidden name=h>"),
    "template ends its div": case("<template><div></template><input type=hidden name=h>"),
    "fieldset outlasts html": case("<fieldset disabled></html><input type=hidden name=h>"),
    "label outlasts form": case("<label>", after="<input type=hidden name=h>"),
    "misnested": case("<b><p><input name=q></b><input type=hidden name=h></p>"),
}
