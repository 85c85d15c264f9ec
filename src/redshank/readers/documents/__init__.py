"""Reading listings, posts and profiles. docs/documents.md describes the formats."""

from redshank.readers.documents.format import Listing
from redshank.readers.documents.reading import DocumentReading
from redshank.readers.documents.selectors import Selectors, SiteSelectors

__all__ = ["DocumentReading", "Listing", "Selectors", "SiteSelectors"]
