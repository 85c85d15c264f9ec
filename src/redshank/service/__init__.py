"""The live service: an ingest API, a store, a review console and deliveries."""

from redshank.extras import require_extra

require_extra("serve")
