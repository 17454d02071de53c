-- A Pandoc filter that makes one page of the manual a chapter of the reference. All chapters share one set of
-- identifiers, so each gets its page's name. The metadata `pages` lists the pages that are there, with spaces between.

local this_page = PANDOC_STATE.input_files[1]:match('([^/]+)%.md$')

local function identifier(page, section)
  return 'guide-' .. page .. (section == '' and '' or '-' .. section)
end

function Pandoc(document)
  local pages = ' ' .. document.meta.pages .. ' '

  return document:walk({
    Header = function(header)
      header.identifier = identifier(this_page, header.level == 1 and '' or header.identifier)
      return header
    end,
    Link = function(link)
      local file, section = link.target:match('^([^#]*)#?(.*)$')
      local page = file == '' and this_page or file:match('^(.*)%.md$')

      if page and pages:find(' ' .. page .. ' ', 1, true) then
        -- gtk-doc resolves a <link> only to a symbol.
        local xref = '<xref linkend="%s" xrefstyle="template:%s"/>'
        return pandoc.RawInline('docbook', xref:format(identifier(page, section), pandoc.utils.stringify(link.content)))
      elseif not file:match('^https?:') then
        return link.content -- a file of the source tree
      end
      return link
    end,
  })
end
