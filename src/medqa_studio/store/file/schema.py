"""The project file's tables. `docs/file-format.md` explains them."""

APPLICATION_ID = 0x4D645141  # "MdQA"
FORMAT_VERSION = 2
STAND_IN = "cut"  # the id of the action and of the run that stand in a packet for the project's own

CUT_WITH = "cut-with"  # a key of `meta`: the items and images that a packet was given, as JSON

_HISTORY = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE actions (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, reader TEXT NOT NULL, reader_key TEXT NOT NULL,
    time TEXT NOT NULL, kind TEXT NOT NULL, summary TEXT NOT NULL, focus TEXT NOT NULL,
    undoes INTEGER REFERENCES actions, merged INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX actions_by_reader ON actions (reader_key, number);
CREATE INDEX own_actions ON actions (reader_key, number) WHERE NOT merged;
CREATE INDEX undos ON actions (undoes) WHERE undoes IS NOT NULL;
CREATE INDEX erasures ON actions (number) WHERE kind = 'erase';
CREATE TABLE decisions (
    id TEXT NOT NULL, action INTEGER NOT NULL REFERENCES actions,
    subject TEXT NOT NULL, topic TEXT NOT NULL, scope TEXT NOT NULL,
    reader TEXT NOT NULL, value TEXT, replaces TEXT NOT NULL, depth INTEGER NOT NULL,
    PRIMARY KEY (subject, topic, scope, id)
) WITHOUT ROWID;
CREATE INDEX decisions_by_action ON decisions (action);
CREATE TABLE tombstones (id TEXT PRIMARY KEY) WITHOUT ROWID;
"""

_FACTS = """
CREATE TABLE images (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, header TEXT NOT NULL, patient TEXT NOT NULL);
CREATE TABLE frames (
    image TEXT NOT NULL REFERENCES images (id) ON DELETE CASCADE, number INTEGER NOT NULL,
    tone TEXT NOT NULL, encoding TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (image, number)
);
CREATE INDEX absent_frames ON frames (image, number) WHERE encoding = '';
CREATE TABLE frame_parts (
    image TEXT NOT NULL REFERENCES images (id) ON DELETE CASCADE, number INTEGER NOT NULL,
    rows TEXT NOT NULL, columns TEXT NOT NULL, PRIMARY KEY (image, number)
) WITHOUT ROWID;
CREATE TABLE image_sources (
    image TEXT NOT NULL REFERENCES images (id) ON DELETE CASCADE, md5 TEXT NOT NULL, PRIMARY KEY (image, md5)
) WITHOUT ROWID;
CREATE TABLE origins (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, source TEXT NOT NULL, source_id TEXT,
    patient TEXT NOT NULL, extra TEXT NOT NULL
);
CREATE TABLE revisions (
    id TEXT PRIMARY KEY, item TEXT NOT NULL REFERENCES origins (id) ON DELETE CASCADE,
    content TEXT NOT NULL, cause TEXT NOT NULL, parent TEXT NOT NULL, author TEXT NOT NULL
);
CREATE INDEX revisions_by_item ON revisions (item);
CREATE INDEX doubted_revisions ON revisions (item, id) WHERE cause = 'doubted';
CREATE TABLE variants (
    id TEXT PRIMARY KEY, item TEXT NOT NULL REFERENCES origins (id) ON DELETE CASCADE,
    views TEXT NOT NULL, recipe TEXT NOT NULL
);
CREATE INDEX variants_by_item ON variants (item);
CREATE TABLE variant_pictures (
    variant TEXT NOT NULL REFERENCES variants ON DELETE CASCADE, position INTEGER NOT NULL,
    shape TEXT NOT NULL, encoding TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (variant, position)
);
CREATE TABLE runs (id TEXT PRIMARY KEY, model TEXT NOT NULL, harness TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE predictions (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,
    item TEXT NOT NULL REFERENCES origins (id) ON DELETE CASCADE, revision TEXT NOT NULL, variant TEXT NOT NULL,
    epoch INTEGER NOT NULL, text TEXT NOT NULL, score REAL, grades TEXT NOT NULL, PRIMARY KEY (run, position)
);
CREATE INDEX predictions_by_item ON predictions (item);
CREATE TABLE grades (
    subject TEXT NOT NULL, grader TEXT NOT NULL, version TEXT NOT NULL, verdict TEXT NOT NULL, reason TEXT NOT NULL,
    PRIMARY KEY (subject, grader, version, verdict)
);
"""

# The migration to format 2 runs these statements too.
ADDED_IN_FORMAT_2 = """
CREATE TABLE erased (tombstone TEXT PRIMARY KEY, action TEXT NOT NULL) WITHOUT ROWID;
ALTER TABLE predictions ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
"""

_LOCAL = """
CREATE TABLE drafts (reader_key TEXT PRIMARY KEY, draft TEXT NOT NULL);
CREATE TABLE thumbnails (image TEXT PRIMARY KEY REFERENCES images (id) ON DELETE CASCADE, jpeg BLOB NOT NULL);
"""

# All of these follow from the tables above.
_CACHES = """
CREATE TABLE undone (action INTEGER PRIMARY KEY REFERENCES actions);
CREATE TABLE standing (
    subject TEXT NOT NULL, topic TEXT NOT NULL, scope TEXT NOT NULL, reader TEXT NOT NULL, value TEXT,
    action INTEGER NOT NULL, heads TEXT NOT NULL, depth INTEGER NOT NULL, contested INTEGER NOT NULL,
    PRIMARY KEY (subject, topic, scope)
) WITHOUT ROWID;
CREATE INDEX standing_by_topic ON standing (topic, scope);
CREATE TABLE item_index (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision TEXT NOT NULL, author_key TEXT NOT NULL,
    split TEXT NOT NULL, place INTEGER NOT NULL, modality TEXT NOT NULL, status TEXT NOT NULL,
    waiting INTEGER NOT NULL, tags TEXT NOT NULL, answer TEXT NOT NULL, words TEXT NOT NULL
);
CREATE INDEX item_queue ON item_index (place);
CREATE INDEX items_waiting ON item_index (place) WHERE waiting;
CREATE INDEX items_in_conflict ON item_index (place) WHERE status = 'conflict';
CREATE TABLE item_images (
    image TEXT NOT NULL, item INTEGER NOT NULL REFERENCES item_index ON DELETE CASCADE, PRIMARY KEY (image, item)
) WITHOUT ROWID;
CREATE INDEX item_images_by_item ON item_images (item);
CREATE TABLE image_index (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, patient_key TEXT NOT NULL, exam_key TEXT NOT NULL,
    series INTEGER NOT NULL, modality TEXT NOT NULL, description TEXT NOT NULL, words TEXT NOT NULL,
    patient INTEGER, exam INTEGER, days INTEGER
);
CREATE INDEX images_by_exam ON image_index (patient, exam);
"""

_VIEWS = """
CREATE VIEW items AS
SELECT i.id, i.number, o.source, o.source_id, json_extract(r.content, '$.question') AS question,
    json_extract(r.content, '$.answer') AS answer, json_extract(r.content, '$.kind') AS kind,
    json_extract(r.content, '$.options') AS options, i.split, i.modality, i.status, i.revision, r.author
FROM item_index i JOIN origins o USING (number) JOIN revisions r ON r.id = i.revision;
CREATE VIEW reviews AS
SELECT s.subject AS item, substr(s.scope, 1, instr(s.scope, '/') - 1) AS revision, s.reader,
    json_extract(s.value, '$.verdict') AS verdict, json_extract(s.value, '$.reason') AS reason,
    json_extract(s.value, '$.comment') AS comment, ifnull(json_extract(s.value, '$.imported'), 0) AS imported, a.time
FROM standing s JOIN actions a ON a.number = s.action WHERE s.topic = 'review' AND s.value IS NOT NULL;
CREATE VIEW rulings AS
SELECT s.subject AS dispute, json_extract(s.value, '$.item') AS item, json_extract(s.value, '$.answer') AS answer,
    s.reader, json_extract(s.value, '$.verdict') AS verdict, ifnull(json_extract(s.value, '$.imported'), 0) AS imported,
    a.time
FROM standing s JOIN actions a ON a.number = s.action WHERE s.topic = 'ruling' AND s.value IS NOT NULL;
"""

DERIVED_TABLES = _CACHES + _VIEWS  # every migration makes these anew, so a change to them needs no step of its own
SCHEMA = _HISTORY + _FACTS + ADDED_IN_FORMAT_2 + _LOCAL + DERIVED_TABLES
