VISITS = {}
EVENTS = {}
ROUTES = {}
