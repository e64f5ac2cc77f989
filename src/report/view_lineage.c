/* The lineage as boxes and curves. A table stands one column right of the furthest table that
 * points at it, and as near to their height as there is room. An arrow is `flowing` if the run's
 * deletions went along it. The script is the one that the warehouse holds now. */
#include "report/view.h"

#include "report/display.h"
#include "report/graph.h"
#include "report/view_lineage.sql.h"

#include <string.h>

enum { BOX_WIDTH = 200, BOX_HEIGHT = 44, COLUMN = 276, ROW = 54, MARGIN = 2, NAME_CHARACTERS = 22 };

typedef struct Node {
    const PlanTable *table;
    GraphArrows arrows;    /* those that come from shown tables */
    const json_t *summary; /* the run's counts, or NULL */
    bool shown, linked, measured, view;
    bool leads_on; /* an arrow starts at it */
    int column, y;
} Node;

typedef struct Drawing {
    Arena *arena;
    LIST(Node) nodes; /* in the order of Plan.tables */
    bool held;
    Rows cascades; /* each table that lost rows with a parent, and the parent's table */
    int width, height;
} Drawing;

static Node *origin(const Drawing *drawing, const GraphArrow *arrow) {
    return &drawing->nodes.items[arrow->from->index];
}

static int64_t deleted(const Node *node) {
    return json_get_number(node->summary, "deleted");
}

/* A view that bears its source's name, as each HMIS table has, would only draw it twice. */
static Node make_node(const Reading *reading, const PlanTable *table, const json_t *tables) {
    const Warehouse *warehouse = &reading->warehouse;
    const bool dataset = table->kind == TABLE_DATASET;
    const Table *stored = warehouse_find(warehouse, table->name, dataset);
    const bool view = stored && stored->storage == STORAGE_VIEW;
    const char *name = view_table_name(reading, table->name, table->kind);
    const bool twin = strcmp(name, table->name) != 0;
    return (Node){.table = table,
                  .summary = json_object_get(tables, name),
                  .shown = view_shows(reading, stored) && !(twin && view),
                  .view = view};
}

/* A scope that consults a table further down would only tangle the drawing. */
static void link_nodes(Drawing *drawing) {
    EACH(node, drawing->nodes) {
        const GraphArrows all = graph_arrows(drawing->arena, node->table);
        EACH(arrow, all) {
            Node *from = origin(drawing, arrow);
            const bool looks_ahead = name_equal(arrow->reason, "scope") && from > node;
            if (node->shown && from->shown && from != node && !looks_ahead) {
                LIST_ADD(drawing->arena, &node->arrows, *arrow);
                node->linked = from->linked = from->leads_on = true;
            }
        }
    }
}

/* Links may form a circle, which is cut where it closes. */
static int find_column(const Drawing *drawing, Node *node) {
    if (!node->measured) {
        node->measured = true;
        EACH(arrow, node->arrows) {
            const int after = find_column(drawing, origin(drawing, arrow)) + 1;
            node->column = after > node->column ? after : node->column;
        }
    }
    return node->column;
}

static bool is_drawn(const Node *node) {
    return node->shown && (node->linked || deleted(node) > 0);
}

static int highest_origin(const Drawing *drawing, const Node *node) {
    int highest = node->arrows.count ? INT32_MAX : 0;
    EACH(arrow, node->arrows) {
        const int y = origin(drawing, arrow)->y;
        highest = y < highest ? y : highest;
    }
    return highest;
}

/* Among equals, boxes that lead on come first, which keeps their arrows short. */
static int rank(const Drawing *drawing, const Node *node) {
    return 2 * highest_origin(drawing, node) + !node->leads_on;
}

/* Whether an arrow passes through `column` at the height `y`, where a box would hide it. */
static bool is_crossed(const Drawing *drawing, int column, int y) {
    EACH(node, drawing->nodes) {
        EACH(arrow, node->arrows) {
            const Node *from = origin(drawing, arrow);
            if (from->column < column && node->column > column && from->y == y) {
                return true;
            }
        }
    }
    return false;
}

/* A `y` of 0 means that the box has no place yet. */
static void place_column(Drawing *drawing, int column) {
    for (int free_from = MARGIN;;) {
        Node *next = NULL;
        EACH(node, drawing->nodes) {
            if (is_drawn(node) && node->column == column && node->y == 0 &&
                (!next || rank(drawing, node) < rank(drawing, next))) {
                next = node;
            }
        }
        if (!next) {
            return;
        }
        const int wanted = highest_origin(drawing, next);
        int y = wanted > free_from ? wanted : free_from;
        while (is_crossed(drawing, column, y)) {
            y += ROW;
        }
        next->y = y;
        free_from = y + ROW;
        const int bottom = y + BOX_HEIGHT + MARGIN;
        drawing->height = bottom > drawing->height ? bottom : drawing->height;
        drawing->width = column * COLUMN + BOX_WIDTH + 2 * MARGIN;
    }
}

static bool is_flowing(const Drawing *drawing, const Node *to, const GraphArrow *arrow);

/* A view has no counts, and passes on what reaches it. It reads only tables before it. */
static bool loses_rows(const Drawing *drawing, const Node *node) {
    EACH(arrow, node->arrows) {
        if (node->view && is_flowing(drawing, node, arrow)) {
            return true;
        }
    }
    return deleted(node) > 0;
}

static bool cascaded(const Drawing *drawing, const Node *to, const GraphArrow *arrow) {
    for (size_t i = 0; i < drawing->cascades.count; i++) {
        if (name_equal(rows_text(drawing->cascades, i, 0), to->table->name) &&
            name_equal(rows_text(drawing->cascades, i, 1), arrow->from->name)) {
            return true;
        }
    }
    return false;
}

/* A held run has no journal, so there any parent that loses rows is taken to be the cause. */
static bool is_flowing(const Drawing *drawing, const Node *to, const GraphArrow *arrow) {
    if (name_equal(arrow->reason, "cascade") && !drawing->held) {
        return cascaded(drawing, to, arrow);
    }
    const bool lost = arrow->reason && loses_rows(drawing, origin(drawing, arrow));
    if (name_equal(arrow->reason, "propagated")) {
        return lost && (to->view || deleted(to) > 0 || json_get_number(to->summary, "updated") > 0);
    }
    const char *counted =
        arena_format(drawing->arena, "deleted %s", arrow->reason ? arrow->reason : "");
    return json_get_number(json_object_get(to->summary, "reasons"), counted) > 0 &&
           (lost || !name_equal(arrow->reason, "cascade"));
}

static int left_of(const Node *node) {
    return MARGIN + node->column * COLUMN;
}

/* It keeps its origin's height until the last gap, and bends there. */
static json_t *arrow_json(const Drawing *drawing, const Node *to, const GraphArrow *arrow) {
    const Node *from = origin(drawing, arrow);
    const int start = from->y + BOX_HEIGHT / 2, end = to->y + BOX_HEIGHT / 2;
    const int tip = left_of(to), gap = COLUMN - BOX_WIDTH;
    const char *path = arena_format(drawing->arena, "M%d %dH%dC%d %d %d %d %d %dH%dm-6 -4l6 4l-6 4",
                                    left_of(from) + BOX_WIDTH, start, tip - gap, tip - gap / 2,
                                    start, tip - gap / 2, end, tip - 8, end, tip - 1);
    return json_pack("{ss so so ss? sb sb}", "path", path, "from",
                     json_text(drawing->arena, from->table->name), "to",
                     json_text(drawing->arena, to->table->name), "label", arrow->label, "evidence",
                     arrow->evidence, "flowing", is_flowing(drawing, to, arrow));
}

static const char *short_name(Arena *arena, const char *name) {
    size_t length = 0;
    for (int characters = 0; name[length]; length++) {
        if ((name[length] & 0xC0) != 0x80 && ++characters > NAME_CHARACTERS) {
            return arena_format(arena, "%.*s…", (int)length, name);
        }
    }
    return name;
}

static json_t *box_json(const Drawing *drawing, const Node *node) {
    static const char *const kinds[] = {
        [TABLE_SOURCE] = "source", [TABLE_TRACK_SET] = "track set", [TABLE_DATASET] = "dataset"};
    Arena *arena = drawing->arena;
    return json_pack("{so so ss si si sI sb}", "name", json_text(arena, node->table->name), "label",
                     json_text(arena, short_name(arena, node->table->name)), "kind",
                     node->view ? "view" : kinds[node->table->kind], "x", left_of(node), "y",
                     node->y, "deleted", (json_int_t)deleted(node), "flowing",
                     loses_rows(drawing, node));
}

static json_t *drawing_json(const Drawing *drawing) {
    json_t *boxes = json_array(), *arrows = json_array();
    EACH(node, drawing->nodes) {
        if (is_drawn(node)) {
            json_add(drawing->arena, boxes, box_json(drawing, node));
        }
        EACH(arrow, node->arrows) {
            json_add(drawing->arena, arrows, arrow_json(drawing, node, arrow));
        }
    }
    return json_pack("{si si si si so so}", "width", drawing->width, "height", drawing->height,
                     "box_width", BOX_WIDTH, "box_height", BOX_HEIGHT, "boxes", boxes, "arrows",
                     arrows);
}

static bool owns_a_table(const Warehouse *warehouse, const char *script) {
    EACH(table, warehouse->tables) {
        if (strcmp((*table)->owner, script) == 0) {
            return true;
        }
    }
    return false;
}

EbbStatus view_lineage(const Reading *reading, const LoggedRun *run, json_t *view) {
    if (!owns_a_table(&reading->warehouse, run->script)) {
        return EBB_OK;
    }
    Plan plan;
    TRY(warehouse_load_script(&reading->warehouse, run->script, &plan));
    Sql sql = reading->warehouse.sql;
    Drawing drawing = {.arena = sql.arena, .held = run->token != NULL};
    sql_bind_number(&sql, "run", run->run);
    TRY(sql_rows(&sql, SQL_CASCADES, &drawing.cascades));
    json_t *summary = json_loads(run->summary, 0, NULL);
    EACH(table, plan.tables) {
        LIST_ADD(drawing.arena, &drawing.nodes,
                 make_node(reading, *table, json_object_get(summary, "tables")));
    }
    if (drawing.nodes.count == plan.tables.count) {
        link_nodes(&drawing);
    }
    int last_column = 0;
    EACH(node, drawing.nodes) {
        const int column = find_column(&drawing, node);
        last_column = column > last_column ? column : last_column;
    }
    for (int column = 0; column <= last_column; column++) {
        place_column(&drawing, column);
    }
    if (drawing.height > 0) {
        json_put(drawing.arena, view, "lineage", drawing_json(&drawing));
    }
    json_decref(summary);
    return EBB_OK;
}
