"""GitHub's documented replies, for a repository acme/shop."""

import base64

REPO = "/repos/acme/shop"
SITE = "https://github.com/acme/shop"
PATCH = """@@ -10,4 +10,6 @@ class Cart:
 def average_price(items):
-    return sum(i.price for i in items) / max(1, len(items))
+    total = sum(i.price for i in items)
+    return total / len(items)
 
 def find(db, name):
+    return db.execute("SELECT * FROM items WHERE name = '" + name + "'")
\\ No newline at end of file"""  # noqa: W293


def issue(number, title="Checkout fails", **fields):
    return {"number": number, "title": title, "html_url": f"{SITE}/issues/{number}", "body": None} | fields


def file(path, content, **fields):
    encoded = base64.encodebytes(content).decode()
    entry = {"type": "file", "path": path, "size": len(content), "content": encoded}
    return entry | {"html_url": f"{SITE}/blob/main/{path}"} | fields


def changed(name, patch=PATCH, status="modified"):
    return {"filename": name, "status": status, "additions": 3, "deletions": 1} | (
        {"patch": patch} if patch else {}
    )


def pull_routes(*files, number=7, total=None):
    pull = issue(
        number, "Add item search", html_url=f"{SITE}/pull/{number}", changed_files=total or len(files)
    )
    return {
        f"{REPO}/issues/{number}": pull | {"pull_request": {}},
        f"{REPO}/pulls/{number}": pull,
        f"{REPO}/pulls/{number}/files": list(files),
    }
