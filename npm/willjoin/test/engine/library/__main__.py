"""Two node groups that an installed package makes."""

import site

site.addsitedir("site-packages")

import acme

acme.Nodes("by-component")
acme.make_nodes("by-function")
