from mvcore.cli import app

app(prog_name="mvcore")
