"""Reading listings, posts and profiles. docs/documents.md describes the formats."""

from redshank.readers.documents.format import DocumentFormat, Listing
from redshank.readers.documents.reading import DocumentReading
from redshank.readers.documents.selectors import Selectors, SiteSelectors

__all__ = ["DocumentFormat", "DocumentReading", "Listing", "Selectors", "SiteSelectors"]
