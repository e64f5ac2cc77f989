"""Datasets and the script language's functions, on both engines."""
from harness import numbered
from twins import TrinoTest

SHOP = """
    IMPORT SOURCE SALES WITH PRIMARYKEY[id] TRACKDELETES
    IMPORT SOURCE SHOPS DELETETYPE[SOFT] WITH PRIMARYKEY[shop] TRACKDELETES
    DEFINE DATASET BIG ROWSOURCE SALES WHERE SALES.amount > 5; THIS = SALES; PRIMARYKEY[id]; END
    DEFINE DATASET DETAIL
      ROWSOURCE SALES LEFT OUTER JOIN SHOPS ON SALES.shop = SHOPS.shop;
      THIS = SALES; THIS = SHOPS[town]; PRIMARYKEY[id];
    END
    DEFINE DATASET TOTALS
      ROWSOURCE DETAIL;
      THIS = DETAIL[town]; THIS[sales] = COUNT(*); THIS[revenue] = SUM(DETAIL.amount); THIS[best] = MAX(DETAIL.amount);
      GROUPBY[town];
    END
    DEFINE DATASET KEPT ROWSOURCE BIG; THIS = BIG; PRIMARYKEY[id]; DELETETYPE[SOFT]; END
"""

ROW_FUNCTIONS = """
    ASCII(s); CHR(n + 70); CONCAT(s, '-', d); CONCAT_WS('/', s, t); INITCAP(s); INSTR(s, 'b'); LEFT(s, n); LENGTH(s)
    LPAD(s, 8, 'xy'); RPAD(s, n, ''); TRIM(s); REGEXP_EXTRACT(s, '([a-c])(.)', 2); REGEXP_LIKE(s, 'b.')
    REGEXP_REPLACE(s, '([ab])', '<$1>'); REPLACE(s, 'a', 'oo'); REPLACE(s, ''); REVERSE(s); RIGHT(s, n)
    SPLIT_PART(s, ' ', n); SUBSTR(s, n); SUBSTR(s, n, 2); SUBSTR(s, -9, 6); TRANSLATE(s, 'ab', 'B'); UPPER(s)
    s LIKE 'a_[b-c]%'; s LIKE '%.%'; GREATEST(n, d); LEAST(s, t); COALESCE(n, d); NULLIF(n, 2); DECODE(n, 2, 'two', s)
    d / 3; d / n; n / 7; d * d + n; MOD(n, 2); MOD(d, 0); ROUND(d, 1); ROUND(f, 2); ROUND(n, -1); FLOOR(d); CEIL(d); ABS(d)
    SIGN(f); SQRT(n); POWER(n, 2); LOG(2, n); INT(d); CAST(f AS VARCHAR2); CAST(at AS VARCHAR2); CAST(f AS NUMBER(30,2))
    CAST(t AS NUMBER); CAST(t AS DOUBLE); CAST(t AS INTEGER); CAST(n AS BOOLEAN); t = n; CONCAT(at, '')
    ADD_MONTHS(day, n); DATEDIFF(day, DATE '2026-01-01'); day + n; at - n; DATE_SUB(day, 1); DATE_TRUNC('week', at)
    DATE_FORMAT(at, 'EEE d MMMM yyyy hh:mm:ss a, QQQ ww'); DAYOFWEEK(day); DAYOFYEAR(day); HOUR(at); LAST_DAY(day)
    MAKE_DATE(2026, 2, n + 5); MONTHS_BETWEEN(at, day); NEXT_DAY(day, 'fri'); WEEKOFYEAR(day); CURRENT_DATE
    TRY_TO_DATE(w, 'dd/MM/yy'); TRY_TO_TIMESTAMP(w); TRY_TO_DATE(w)
    UPPER(SUBSTR(SUBSTR(SUBSTR(SUBSTR(s, 1, 9), 1, 8), n, 7), 1, 6))
    RANK() OVER (ORDER BY n); LAG(s) OVER (ORDER BY id); SUM(f) OVER (); FIRST_VALUE(s) OVER (ORDER BY n DESC)
    LAST_VALUE(s, IGNORE NULLS) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
"""
GROUP_FUNCTIONS = "AVG(d); AVG(n); SUM(f); SUM(n); COUNT(DISTINCT n, s); FIRST(s); LAST(s, IGNORE NULLS); MIN(at)"


def mappings(functions):
    calls = [call.strip() for call in functions.replace("\n", ";").split(";") if call.strip()]
    return "\n".join(f"THIS[`{number} {call.lower().replace('$', '').replace('.', '')}`] = {call};" for number, call in enumerate(calls))


class Datasets(TrinoTest):
    def test_joins_groups_and_edits(self):
        self.script(SHOP)
        self.load_both(SALES="id,shop,amount | 1,a,10.00 | 2,a,2.50 | 3,b,7.25 | 4,c,9.00 | 5,x,1.00",
                       SHOPS="shop,town | a,Ely | b,Ely | c,Rye")
        self.load_both(SALES="id,shop,amount | 2,a,6.50 | 3,b,7.25 | 4,c,9.00 | 5,x,1.00 | 6,b,3.00",
                       SHOPS="shop,town | a,Ely | b,Hay")
        self.assert_same_tables()
        self.assert_rows("SELECT * FROM TOTALS ORDER BY town", "Ely,1,6.50,6.50 | Hay,2,10.25,7.25 | ,2,10.00,9.00")

        # A new column, a wider one, a new flag, and a dataset that goes.
        self.script(SHOP.replace("SALES WITH", "SALES DELETETYPE[SOFT] WITH").replace("DATASET TOTALS", "DATASET SUMS"))
        self.load_both(SALES="id,shop,amount,note | 2,a,6.505,new | 3,b,7.25, | 5,x,1.00, | 6,b,3.00,")
        self.assert_same_tables()
        self.assertNotIn("$.totals", self.objects())

    def test_lists_unions_and_rows_without_keys(self):
        self.script("""
            IMPORT SOURCE A WITH PRIMARYKEY[id] TRACKDELETES
            IMPORT SOURCE B WITH PRIMARYKEY[id] PARENT[A[kind] MATCHING [kind]]
            IMPORT SOURCE NOTES
            DEFINE DATASET EITHER ROWSOURCE UNION[A, B]; THIS = A[id, kind]; PRIMARYKEY[id];
              DELETESOURCE NOTES[id] MATCHING [id]; END
            DEFINE VERSIONED DATASET WORDS ROWSOURCE NOTES; THIS[size] = LENGTH(NOTES.note); END
        """)
        # More than one statement can carry, and a column that has no type yet.
        self.load_both(A="id,kind,later | 1,x, | 2,x, | 3,y,", B="id,kind,later | 11,x, | 12,y,",
                       NOTES=numbered(range(1000, 1008), "id,note", "{}," + "'" * 20000))
        self.load_both(A="id,kind,later | 2,x,2026-01-01 | 4,z,", NOTES="id,note | 11,a | 11,a")
        self.assert_same_tables()
        self.assert_rows("SELECT id FROM EITHER ORDER BY id", "1 | 2 | 3 | 4 | 12")

    def test_text_with_a_nul_is_kept_whole(self):
        self.script("""
            IMPORT SOURCE T WITH PRIMARYKEY[id]
            DEFINE DATASET D ROWSOURCE T; THIS = T[id]; THIS[v] = MAX(CONCAT(T.v, CHR(0), 'z')); GROUPBY[id]; END
        """)
        for value in "ab":
            self.deliver(T=f"id,v | 1,{value}")
            self.on_trino("run", "main.hrf", "--data", self.data)
            self.assertEqual(self.trino("SELECT v FROM $.d"), [[f"{value}\0z"]])

    def test_functions(self):
        self.script(f"""
            DEFINE SOURCE T COLUMNS[t VARCHAR2, f DOUBLE, w VARCHAR2]; END
            IMPORT SOURCE T WITH PRIMARYKEY[id]
            DEFINE DATASET ROWWISE ROWSOURCE T; THIS = T[id]; {mappings(ROW_FUNCTIONS)} END
            DEFINE DATASET GROUPED ROWSOURCE T; THIS[g] = s LIKE 'a%'; {mappings(GROUP_FUNCTIONS)} GROUPBY[g]; END
        """)
        self.load_both(T="id,s,t,n,d,f,day,at,w | "
                         "1,a bc.d,2,2,1.25,1.005,2026-01-31,2026-03-01 13:04:05.123456,31/12/99 | "
                         "2, Éb ab ,-1.5e1,-1,-0.55,-2.5e20,2024-02-29,2026-01-01 00:00:00,2026-02-03T04:05:06+01:30 | "
                         "3,,,,,,,, | 4,abc,007,0,100.00,0.00001,2026-12-31,1969-12-31 23:59:59.5,30/02/26")
        self.assert_same_tables()
