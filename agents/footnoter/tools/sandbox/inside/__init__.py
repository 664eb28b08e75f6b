"""Programs that are sent into the sandbox as text. They cannot import Footnoter, which is not there."""
